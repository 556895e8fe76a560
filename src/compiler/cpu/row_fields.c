/* Builds and recognises reads of the nam_row. */
#include "cpu/executor.h"

#include "analysis/address.h"
#include "ir/build.h"

Value row_number(size_t offset) { return ir_call_to(INTRINSIC_ROW_NUMBER, VALUES(ir_i32((int64_t)offset))); }
Value row_pointer(size_t offset) { return ir_call_to(INTRINSIC_ROW_POINTER, VALUES(ir_i32((int64_t)offset))); }

Value coordinate(size_t offset, int axis) {
    bool varies = axis == 0 && (offset == offsetof(nam_row, position) || offset == offsetof(nam_row, cell));
    Value index = varies ? ir_call_to(INTRINSIC_CELL_INDEX, NO_VALUES) : NULL;
    Value first = row_number(offset + sizeof(uint64_t) * (size_t)axis);
    return varies ? ir_add(first, index) : first;
}

Value row_field(Value row, size_t offset, Type type) {
    Value load = ir_load(type, ir_offset_by(row, (int64_t)offset), 0);
    set_flag(load, INVARIANT);
    return load;
}

bool is_row_field(Value value, size_t offset) {
    if (!LLVMIsALoadInst(value) || !equal(name_of(function_of(value)), ENTRY)) return false;
    AddressSum field = sum_of_address(address_of(value));
    return field.base == LLVMGetParam(function_of(value), GANG_ROW) && field.offset == (int64_t)offset;
}

bool is_in_argument(const Kernel *nam, Value address) {
    ValueList roots = derivation_of(address).roots;
    EACH(root, roots)
        if (!slot_behind(nam, *root)) return false;
    return roots.count;
}

bool is_thread_memory(Value address) {
    Value base = sum_of_address(address).base;
    return LLVMIsAAllocaInst(base) || is_row_field(base, offsetof(nam_row, tile_memory));
}

const PointerSlot *slot_behind(const Kernel *nam, Value pointer) {
    if (!LLVMIsALoadInst(pointer)) return NULL;
    AddressSum from = sum_of_address(address_of(pointer));
    if (from.terms.count || !is_row_field(from.base, offsetof(nam_row, arguments))) return NULL;
    return slot_at_offset(nam, from.offset);
}
