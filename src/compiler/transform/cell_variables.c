/* Initialises the variables of which each cell has its own copy: a _Thread_local, and any constant that points at one
 * or into the argument buffer. A GPU cannot give these initialisers, so the entry stores their values.
 *
 *     @n = global i32 5   =>   @n = global i32 undef, and the entry starts with `store 5, @n` */
#include "analysis/address.h"
#include "ir/build.h"
#include "transform/globals.h"

typedef LIST(int64_t) OffsetList;

static bool points_at_cell_variable(Value constant) {
    Map seen = {0};
    ValueList named = {0};
    find_globals(LLVMGetInitializer(constant), true, &seen, &named);
    EACH(global, named)
        if (!LLVMIsGlobalConstant(*global) || is_argument_buffer(*global)) return true;
    return false;
}

static Value add_constant(const void *bytes, uint64_t size, unsigned align) {
    Value data = LLVMConstStringInContext2(context, bytes, size, true);
    Value constant = LLVMAddGlobal(current_module(), type_of(data), "");
    LLVMSetInitializer(constant, data);
    LLVMSetGlobalConstant(constant, true);
    LLVMSetLinkage(constant, LLVMPrivateLinkage);
    LLVMSetAlignment(constant, align);
    return constant;
}

static void store_at(Value place, Value address, unsigned align, bool only_if_preset) {
    if (only_if_preset) {
        Value old = ir_load(type_of(address), place, align);
        address = ir_select(ir_compare(LLVMIntEQ, ir_to_bits(old), ir_i64(NAM_PRESET_POINTER)), address, old);
    }
    ir_store(address, place, align);
}

/* Stores one address at each of the offsets: by a loop over a table of them, unless they are few. */
static void store_address(Value variable, Value address, OffsetList offsets, bool only_if_preset, Value next) {
    enum { FEW = 3 };
    unsigned align = LLVMGetAlignment(variable);
    if (offsets.count <= FEW) {
        EACH(offset, offsets)
            store_at(ir_offset_by(variable, *offset), address, align_at(align, *offset), only_if_preset);
        return;
    }
    EACH(offset, offsets) align = align_at(align, *offset);
    Value table = add_constant(offsets.at, offsets.count * sizeof *offsets.at, sizeof *offsets.at);
    Value index = ir_counted_loop(ir_i32((int64_t)offsets.count), next);
    Value offset = ir_load(i64, LLVMBuildInBoundsGEP2(builder(), i64, table, &index, 1, ""), 0);
    store_at(ir_offset(variable, offset), address, align, only_if_preset);
    insert_before(next);
}

void store_addresses(Value variable, AddressUseList uses, bool only_if_preset, Value next) {
    Map offsets = {0};
    ValueList addresses = {0};
    EACH(use, uses) {
        MapValue *entry = map_at(&offsets, use->expression);
        if (!entry->pointer) {
            entry->pointer = NEW(OffsetList);
            PUSH(addresses, use->expression);
        }
        PUSH(*(OffsetList *)entry->pointer, (int64_t)use->offset);
    }
    EACH(address, addresses)
        store_address(variable, *address, *(OffsetList *)map_get(&offsets, *address).pointer, only_if_preset, next);
}

/* The builder must be inserting before `next`. */
static void initialize(Value variable, Value next) {
    enum { LARGEST_STORED = 32 }; /* in bytes */
    Value initial = LLVMGetInitializer(variable);
    uint64_t size = size_of(type_of(initial));
    unsigned align = MAX(LLVMGetAlignment(variable), MAX(4, align_of(type_of(initial))));
    LLVMSetAlignment(variable, align);
    LLVMSetGlobalConstant(variable, false);
    if (LLVMIsUndef(initial)) return;
    if (size <= LARGEST_STORED) {
        ir_store(initial, variable, align);
    } else if (LLVMIsNull(initial)) {
        LLVMBuildMemSet(builder(), variable, ir_int(i8, 0), ir_i64((int64_t)size), align);
    } else {
        unsigned char *bytes = pool_alloc(size);
        AddressUseList addresses = {0};
        write_constant(initial, bytes, 0, &addresses);
        LLVMBuildMemCpy(builder(), variable, align, add_constant(bytes, size, align), align, ir_i64((int64_t)size));
        store_addresses(variable, addresses, false, next);
    }
    LLVMSetInitializer(variable, LLVMGetUndef(type_of(initial)));
}

void initialize_cell_variables(Kernel *nam) {
    ValueList variables = {0};
    EACH_GLOBAL(global, nam->module)
        if (!LLVMIsDeclaration(global) && (!LLVMIsGlobalConstant(global) || points_at_cell_variable(global)))
            PUSH(variables, global);
    Value next = first_after_allocas(entry_of(nam));
    insert_before(next);
    EACH(variable, variables) initialize(*variable, next);
}
