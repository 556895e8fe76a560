/* Marks each pointer among the arguments with its slot, which tells check_accesses its bounds. The entry wrapper reads
 * a struct in whatever pieces the host's ABI passes, perhaps as integers, so each argument that holds pointers is
 * copied to a variable with every pointer marked, and the wrapper reads the copy:
 *
 *     f(*(slice *)arguments)    =>    slice copy = *(slice *)arguments;
 *                                     copy.ptr = nam.slot_pointer(copy.ptr, 0);
 *                                     f(copy)
 *
 * The argument buffer also grows by one nam_slot_bounds for each slot. */
#include "sanitize/sanitize.h"

#include "analysis/address.h"
#include "transform/globals.h"

static Value enlarge_arguments(Kernel *nam) {
    Signature *larger = NEW(Signature);
    *larger = *nam->signature;
    larger->argument_bytes = (uint32_t)(round_up(larger->argument_bytes, sizeof(nam_slot_bounds)) +
                                        larger->slots.count * sizeof(nam_slot_bounds));
    nam->signature = larger;
    return resize_argument_buffer(nam);
}

static bool lies_in(const Parameter *param, int64_t offset) { return (uint64_t)offset - param->offset < param->size; }

static bool has_shared_pointers(const Kernel *nam, const Parameter *param) {
    EACH(slot, nam->signature->slots)
        if (!is_one_element(slot) && lies_in(param, slot->offset)) return true;
    return false;
}

static void redirect_reads(Value entry, const Parameter *param, Value copy) {
    EACH_IN_FUNCTION(instruction, entry) {
        for (unsigned i = 0; i < operand_count(instruction); i++) {
            Value address = operand(instruction, i);
            if (!LLVMIsAConstant(address)) continue;
            AddressSum place = sum_of_address(address);
            if (!is_argument_buffer(place.base) || !lies_in(param, place.offset)) continue;
            insert_before(instruction);
            LLVMSetOperand(instruction, i, ir_offset_by(copy, place.offset - param->offset));
        }
    }
}

static Value mark_pointer(const Kernel *nam, Value pointer, const PointerSlot *slot) {
    return ir_call_to(INTRINSIC_SLOT_POINTER, VALUES(pointer, ir_i64(slot - nam->signature->slots.at)));
}

static void copy_argument(const Kernel *nam, Value arguments, const Parameter *param) {
    unsigned align = align_at(nam->signature->argument_align, param->offset);
    insert_at_start(entry_of(nam));
    Value copy = ir_variable(LLVMArrayType2(i8, param->size));
    LLVMSetAlignment(copy, align);
    rename_value(copy, param->name);
    redirect_reads(entry_of(nam), param, copy);

    insert_at_start(entry_of(nam));
    LLVMBuildMemCpy(builder(), copy, align, ir_offset_by(arguments, param->offset), align, ir_i64(param->size));
    EACH(slot, nam->signature->slots) {
        if (!lies_in(param, slot->offset)) continue;
        unsigned slot_align = align_at(sizeof(void *), slot->offset);
        Value pointer = ir_load(pointer_type, ir_offset_by(arguments, slot->offset), slot_align);
        ir_store(mark_pointer(nam, pointer, slot), ir_offset_by(copy, slot->offset - param->offset),
                 MIN(align, slot_align));
    }
}

/* The wrapper finds a NAM_PER_TILE element by arithmetic on the slot. Its bounds start at the result. */
static void mark_tile_elements(const Kernel *nam) {
    EACH_IN_FUNCTION(step, entry_of(nam)) {
        const PointerSlot *slot = opcode_of(step) == LLVMGetElementPtr ? loaded_slot(nam, operand(step, 0)) : NULL;
        if (!slot || slot->extent != NAM_EXTENT_TILES) continue;
        insert_before(step);
        replace(step, mark_pointer(nam, ir_clone(step), slot));
    }
}

void expose_arguments(Kernel *nam) {
    Value arguments = enlarge_arguments(nam);
    mark_tile_elements(nam);
    EACH(param, nam->signature->parameters)
        if (has_shared_pointers(nam, param)) copy_argument(nam, arguments, param);
}
