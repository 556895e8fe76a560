/* Each tile has a part of the stack buffer. That holds first each cell's fixed frames, for the objects that
 * place_objects puts there, and then the stacks that grow (see transform/stack.h). Those are interleaved step by step
 * where they can be, so that neighbouring cells at one depth touch neighbouring memory:
 *
 *     [ fixed 0 ][ fixed 1 ] ... [ step 0 of cell 0 ][ step 0 of cell 1 ] ... [ step 1 of cell 0 ] ... */
#include "gpu/lower/placement.h"

#include "abi/launch.h"
#include "analysis/calls.h"
#include "ir/build.h"
#include "transform/stack.h"

Value load_header_field(Type type, int64_t offset) {
    Value field = ir_load(type, ir_offset_by(ir_call_to(INTRINSIC_HEADER, NO_VALUES), offset), 0);
    set_flag(field, NEVER_WRITTEN);
    return field;
}

static Value build_stride(void) { return ir_resize(load_header_field(i32, offsetof(nam_header, stack_stride)), i64); }

static Value wide_cell_index(void) { return ir_resize(build_cell_index(), i64); }
static Value wide_tile_cells(void) { return ir_resize(build_tile_cells(), i64); }

static Value build_tile_part(void) {
    Value tile = ir_resize(build_linear_index(INTRINSIC_GROUP_ID, INTRINSIC_GROUP_COUNT), i64);
    Value first_cell = ir_mul(tile, wide_tile_cells());
    return ir_offset(ir_call_to(INTRINSIC_STACK_BUFFER, NO_VALUES), ir_mul(first_cell, build_stride()));
}

/* The room in which an object can be moved up, if it needs more alignment than frames have. */
static uint64_t slack_of(Value object) { return MAX(LLVMGetAlignment(object), NAM_STACK_ALIGN) - NAM_STACK_ALIGN; }

Value build_stack_address(const Variant *code, Value object, int64_t offset) {
    Value frames = ir_mul(wide_cell_index(), ir_i64((int64_t)code->stack_bytes));
    Value start = ir_offset_by(ir_offset(build_tile_part(), frames), offset);
    if (!slack_of(object)) return start;
    return ir_offset(start, ir_and(ir_sub(ir_i64(0), ir_to_bits(start)), ir_i64(LLVMGetAlignment(object) - 1)));
}

static void append_to_frame(Map *offsets, Value object, uint64_t *size) {
    append_object(offsets, object, size);
    *size += slack_of(object);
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
            append_to_frame(offsets, *object, &variables);
    }
    uint64_t *ends = NEW_ARRAY(uint64_t, calls.graph.count);
    for (size_t i = calls.bottom_up.count; i--;) {
        int node = calls.bottom_up.at[i].at[0];
        ends[node] = variables;
        EACH(caller, calls.graph.predecessors[node]) ends[node] = MAX(ends[node], ends[*caller]);
        EACH(object, frames[node]) append_to_frame(offsets, *object, &ends[node]);
        code->stack_bytes = MAX(code->stack_bytes, round_up(ends[node], NAM_STACK_ALIGN));
    }
}

static void interleave_steps(Module module) {
    EACH_IN_MODULE(move, module) {
        if (!has_flag(move, STACK_MOVE)) continue;
        insert_before(move);
        Value steps = ir_and(operand(move, 1), ir_i64(-STACK_STEP)), rest = ir_sub(operand(move, 1), steps);
        replace(move, ir_offset(ir_offset(operand(move, 0), ir_mul(wide_tile_cells(), steps)), rest));
    }
}

void start_gpu_stack(Kernel *nam) {
    if (!(nam->flags & NAM_GROWS_STACK)) return;
    insert_at_start(entry_of(nam));
    bool interleaves = !nam->has_long_stack_objects;
    Value fixed = ir_call_to(INTRINSIC_FIXED_STACK_BYTES, NO_VALUES), cells = wide_tile_cells();
    Value room = ir_sub(build_stride(), fixed), cell = wide_cell_index();
    Value stacks = ir_offset(build_tile_part(), ir_mul(cells, fixed));
    Value base = ir_offset(stacks, ir_mul(cell, interleaves ? ir_i64(STACK_STEP) : room));
    set_stack_top(nam, base);
    set_stack_limit(nam, ir_add(ir_to_bits(base), interleaves ? ir_mul(room, cells) : room));
    if (interleaves) interleave_steps(nam->module);
}
