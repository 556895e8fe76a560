/* Finds each cell's part of the stack buffer, and starts its stack there, past the fixed frames. */
#include "gpu/lower/stack.h"

#include "abi/launch.h"
#include "gpu/variant.h"
#include "ir/build.h"
#include "transform/stack.h"

static Value on_axis(Intrinsic intrinsic, int axis) { return ir_call_to(intrinsic, VALUES(ir_i32(axis))); }

static Value build_stride(void) {
    Value header = ir_call_to(INTRINSIC_HEADER, NO_VALUES);
    Value stride = ir_load(i32, ir_offset_by(header, offsetof(nam_header, stack_stride)), 0);
    set_flag(stride, NEVER_WRITTEN);
    return ir_resize(stride, i64);
}

Value build_stack_base(void) {
    Value slot = on_axis(INTRINSIC_GROUP_ID, 2);
    for (int axis = 1; axis >= 0; axis--)
        slot = ir_add(ir_mul(slot, on_axis(INTRINSIC_GROUP_COUNT, axis)), on_axis(INTRINSIC_GROUP_ID, axis));
    for (int axis = 2; axis >= 0; axis--)
        slot = ir_add(ir_mul(slot, on_axis(INTRINSIC_TILE_SIZE, axis)), on_axis(INTRINSIC_CELL_ID, axis));
    Value buffer_start = ir_call_to(INTRINSIC_STACK_BUFFER, NO_VALUES);
    return ir_offset(buffer_start, ir_mul(ir_resize(slot, i64), build_stride()));
}

void start_gpu_stack(Kernel *nam) {
    if (!(nam->flags & NAM_GROWS_STACK)) return;
    insert_at_start(entry_of(nam));
    Value base = build_stack_base();
    set_stack_top(nam, ir_offset(base, ir_call_to(INTRINSIC_FIXED_STACK_BYTES, NO_VALUES)));
    set_stack_limit(nam, ir_add(ir_to_bits(base), build_stride()));
}
