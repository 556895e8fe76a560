/* The GPU as a target of build_entry. A cell outside the domain returns at once, unless the nam is collective: then it
 * runs, and scratch memory stands in for its elements. src/device/support/entry.c has the arithmetic. */
#include "gpu/variant.h"
#include "ir/build.h"

/* The offset of a slot's element in a cell's scratch memory; or for NULL, the size of that memory. */
static uint64_t scratch_offset(const Signature *of, const PointerSlot *wanted) {
    uint64_t bytes = 0, align = 16;
    EACH(slot, of->slots) {
        if (slot->extent != NAM_EXTENT_CELLS) continue;
        bytes = round_up(bytes, MAX(16, slot->element_align));
        if (slot == wanted) return bytes;
        bytes += slot->element_size;
        align = MAX(align, slot->element_align);
    }
    return round_up(bytes, align);
}

static void locate(Kernel *nam, Value space) {
    bool is_collective = nam->flags & NAM_IS_COLLECTIVE;
    if (is_collective) nam->scratch_bytes = scratch_offset(nam->signature, NULL);
    Value runs = ir_call_to(LIBCALL_LOCATE, VALUES(space, ir_i32(is_collective)));
    Block body = split_before(LLVMGetNextInstruction(runs)), leave = block_before(body);
    ir_branch(ir_is_nonzero(runs), body, leave);
    insert_at_end(leave);
    LLVMBuildRetVoid(builder());
}

static Value own_element(Kernel *nam, Value space, Value call, const PointerSlot *slot) {
    Value base = operand(call, 0), size = ir_i64((int64_t)slot->element_size);
    if (!(nam->flags & NAM_IS_COLLECTIVE)) return ir_call_to(LIBCALL_OWN_ELEMENT, VALUES(space, base, size));
    Value offset = ir_i64((int64_t)scratch_offset(nam->signature, slot));
    return ir_call_to(LIBCALL_ELEMENT_OR_SCRATCH,
                      VALUES(space, base, size, offset, ir_i64((int64_t)nam->scratch_bytes)));
}

const Target gpu_target = {BACK_END_GPU, locate, own_element};

static Value on_axis(Intrinsic intrinsic, int axis) { return ir_call_to(intrinsic, VALUES(ir_i32(axis))); }

Value build_linear_index(Intrinsic position, Intrinsic size) {
    Value index = on_axis(position, 2);
    for (int axis = 1; axis >= 0; axis--) {
        index = ir_mul(index, on_axis(size, axis));
        index = ir_add(index, on_axis(position, axis));
    }
    return index;
}

Value build_tile_cells(void) {
    Value cells = on_axis(INTRINSIC_TILE_SIZE, 0);
    for (int axis = 1; axis < 3; axis++) cells = ir_mul(cells, on_axis(INTRINSIC_TILE_SIZE, axis));
    return cells;
}
