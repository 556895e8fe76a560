/* Each cell has a part of the stack buffer. That holds first the fixed frames, for the objects that place_objects puts
 * there, and then the stack that grows (see transform/stack.h). */
#include "gpu/lower/placement.h"

#include "abi/launch.h"
#include "analysis/calls.h"
#include "ir/build.h"
#include "transform/stack.h"

static Value on_axis(Intrinsic intrinsic, int axis) { return ir_call_to(intrinsic, VALUES(ir_i32(axis))); }

Value load_header_field(Type type, int64_t offset) {
    Value field = ir_load(type, ir_offset_by(ir_call_to(INTRINSIC_HEADER, NO_VALUES), offset), 0);
    set_flag(field, NEVER_WRITTEN);
    return field;
}

static Value build_stride(void) { return ir_resize(load_header_field(i32, offsetof(nam_header, stack_stride)), i64); }

Value build_stack_base(void) {
    Value slot = on_axis(INTRINSIC_GROUP_ID, 2);
    for (int axis = 1; axis >= 0; axis--)
        slot = ir_add(ir_mul(slot, on_axis(INTRINSIC_GROUP_COUNT, axis)), on_axis(INTRINSIC_GROUP_ID, axis));
    for (int axis = 2; axis >= 0; axis--)
        slot = ir_add(ir_mul(slot, on_axis(INTRINSIC_TILE_SIZE, axis)), on_axis(INTRINSIC_CELL_ID, axis));
    Value buffer_start = ir_call_to(INTRINSIC_STACK_BUFFER, NO_VALUES);
    return ir_offset(buffer_start, ir_mul(ir_resize(slot, i64), build_stride()));
}

/* The cell's variables come first. A function's frame starts where the deepest of its callers' frames ends. */
void lay_out_stack(Variant *code, ValueList objects, Map *offsets) {
    CallGraph calls = call_graph_of(code->nam.module);
    ValueList *frames = NEW_ARRAY(ValueList, calls.graph.count);
    uint64_t variables = 0;
    EACH(object, objects) {
        if (LLVMIsAAllocaInst(*object))
            PUSH(frames[map_get(&calls.nodes, function_of(*object)).number], *object);
        else
            append_object(offsets, *object, &variables);
    }
    uint64_t *ends = NEW_ARRAY(uint64_t, calls.graph.count);
    for (size_t i = calls.bottom_up.count; i--;) {
        int node = calls.bottom_up.at[i].at[0];
        ends[node] = variables;
        EACH(caller, calls.graph.predecessors[node]) ends[node] = MAX(ends[node], ends[*caller]);
        EACH(object, frames[node]) append_object(offsets, *object, &ends[node]);
        code->stack_bytes = MAX(code->stack_bytes, round_up(ends[node], NAM_STACK_ALIGN));
    }
}

void start_gpu_stack(Kernel *nam) {
    if (!(nam->flags & NAM_GROWS_STACK)) return;
    insert_at_start(entry_of(nam));
    Value base = build_stack_base();
    set_stack_top(nam, ir_offset(base, ir_call_to(INTRINSIC_FIXED_STACK_BYTES, NO_VALUES)));
    set_stack_limit(nam, ir_add(ir_to_bits(base), build_stride()));
}
