/* Software prefetching, of what the processor's own prefetcher would miss. A wrong guess is harmless.
 *
 *     v = load p    =>    prefetch(p + how far p moves to the next row, iteration or tile); v = load p
 *
 * A tile's rows are too short for the processor to see a stream. But the thread goes on to the tile's next row, to a
 * loop's next iteration and to the next tile along x, and the arithmetic of an address shows how far each moves it.
 * A stencil's rows are long, but the one that comes from memory is hidden among those that are in the cache. */
#include "cpu/vectorize/gang_builder.h"

#include "analysis/address.h"

#include <stdlib.h>

enum {
    DEEPEST = 10,
    GANGS_AHEAD = 2,
    LARGEST_STRUCT = 128 /* bytes */,
    LONGEST_PITCH = 8192 /* bytes between short rows */,
    MOST_STENCIL_ROWS = 7,
    STENCIL_LEAD = 2048 /* bytes */
};

typedef enum { SECOND_LEVEL = 2, FIRST_LEVEL } CacheLevel;

typedef struct {
    enum { NEXT_ROW, NEXT_TILE, NEXT_ITERATION } to;
    const Loop *loop; /* whose iteration */
} Step;

static Value add_moves(Value a, Value b) { return a && b ? ir_add(a, b) : a ? a : b; }

static Value scale_move(const GangBuilder *g, Value move, Value factor) {
    if (!move || !is_uniform(g->shapes, factor)) return NULL;
    return ir_mul(move, ir_resize_signed(scalar_of(g, factor), i64));
}

static Value move_of_field(const GangBuilder *g, Step step, Value load) {
    Value row = LLVMGetParam(g->function, GANG_ROW);
    if (step.to == NEXT_TILE && is_row_field(load, offsetof(nam_row, tile))) return ir_i64(1);
    if (step.to == NEXT_TILE && is_row_field(load, offsetof(nam_row, position)))
        return row_field(row, offsetof(nam_row, tile_size), i64);
    bool is_y = is_row_field(load, offsetof(nam_row, cell[1])) || is_row_field(load, offsetof(nam_row, position[1]));
    if (step.to != NEXT_ROW || !is_y) return NULL;
    Value has_rows = ir_compare(LLVMIntUGT, row_field(row, offsetof(nam_row, tile_size[1]), i64), ir_i64(1));
    return ir_resize(has_rows, i64);
}

static Value move_of(const GangBuilder *g, Step step, Value value, int depth);

/* The variable of another loop than the step's moves as its initial value does. */
static Value move_of_phi(const GangBuilder *g, Step step, Value phi, int depth) {
    const Loop *loop = loop_at(&g->shapes->loops, block_of(phi));
    if (operand_count(phi) == 1) return move_of(g, step, operand(phi, 0), depth);
    if (!is_header_phi(loop, phi)) return NULL;
    if (loop != step.loop) return move_of(g, step, initial_value(loop, phi), depth);
    Induction variable = induction_of(loop, phi);
    return variable.phi ? scale_move(g, ir_i64((int64_t)variable.unit), variable.step) : NULL;
}

/* How far a step moves a value: an i64, or NULL for no move. */
static Value move_of(const GangBuilder *g, Step step, Value value, int depth) {
    if (!depth-- || !LLVMIsAInstruction(value)) return NULL;
    int64_t by;
    switch (opcode_of(value)) {
    case LLVMLoad: return move_of_field(g, step, value);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt: return move_of(g, step, operand(value, 0), depth);
    case LLVMPHI: return move_of_phi(g, step, value, depth);
    case LLVMOr:
    case LLVMAdd:
        return add_moves(move_of(g, step, operand(value, 0), depth), move_of(g, step, operand(value, 1), depth));
    case LLVMMul:
        return add_moves(scale_move(g, move_of(g, step, operand(value, 0), depth), operand(value, 1)),
                         scale_move(g, move_of(g, step, operand(value, 1), depth), operand(value, 0)));
    case LLVMShl:
        if (!integer_constant(operand(value, 1), &by)) return NULL;
        return scale_move(g, move_of(g, step, operand(value, 0), depth), ir_i64((int64_t)(UINT64_C(1) << (by & 63))));
    case LLVMGetElementPtr: break;
    default: return NULL;
    }
    AddressSum sum = sum_of_operands(value);
    Value move = move_of(g, step, sum.base, depth);
    EACH(term, sum.terms)
        move = add_moves(move, scale_move(g, move_of(g, step, term->index, depth), ir_i64(term->scale)));
    return move;
}

static void fetch_line(Value address, CacheLevel level) {
    enum { READ = 0, DATA = 1 };
    ir_llvm_intrinsic("prefetch", pointer_type, VALUES(address, ir_i32(READ), ir_i32(level), ir_i32(DATA)));
}

static void prefetch(const GangBuilder *g, Value access, Value move, CacheLevel level) {
    if (!move) return;
    Value next = ir_offset(scalar_of(g, address_of(access)), move);
    for (uint64_t at = 0; at < g->lanes * size_of(accessed_type(access)); at += NAM_EXECUTOR_LINE)
        fetch_line(ir_offset(next, ir_i64((int64_t)at)), level);
}

static Value move_of_access(const GangBuilder *g, Step step, Value access) {
    return move_of(g, step, address_of(access), DEEPEST);
}

/* For a load with which a tile stages its next piece of work, in a loop with a barrier; else NULL. */
static Value move_to_next_stage(const GangBuilder *g, Value access) {
    if (!LLVMIsALoadInst(access) || is_thread_memory(address_of(access))) return NULL;
    const Loop *loop =
        g->shapes->code->nam.flags & NAM_IS_COLLECTIVE ? loop_at(&g->shapes->loops, block_of(access)) : NULL;
    while (loop && !any_in_loop(loop, is_collective)) loop = loop->parent;
    return loop ? move_of_access(g, (Step){NEXT_ITERATION, loop}, access) : NULL;
}

/* For an access in a loop that strides far; else NULL. */
static Value far_move_in_loop(const GangBuilder *g, Value access) {
    const Loop *loop = loop_at(&g->shapes->loops, block_of(access));
    Value move = loop ? move_of_access(g, (Step){NEXT_ITERATION, loop}, access) : NULL;
    return move && !LLVMIsAConstant(move) ? move : NULL;
}

/* A gang that walks down a column touches more rows than the processor can follow. Later gangs need the same rows. */
static Value move_to_later_gang(const GangBuilder *g, Value access) {
    if (g->shapes->code->nam.flags & NAM_IS_COLLECTIVE || !far_move_in_loop(g, access)) return NULL;
    return ir_i64((int64_t)(GANGS_AHEAD * g->lanes * size_of(accessed_type(access))));
}

void prefetch_ahead(const GangBuilder *g, Value access) {
    if (!g->shapes->code->plan.prefetches) return;
    if (set_has(&g->stencil_rows, access)) prefetch(g, access, ir_i64(STENCIL_LEAD), FIRST_LEVEL);
    Value to_next_stage = move_to_next_stage(g, access);
    prefetch(g, access, to_next_stage, SECOND_LEVEL);
    if (to_next_stage || is_thread_memory(address_of(access))) return;
    if (!g->prefetches_tiles) return prefetch(g, access, move_to_later_gang(g, access), SECOND_LEVEL);
    prefetch(g, access, move_of_access(g, (Step){.to = NEXT_ROW}, access), FIRST_LEVEL);
    Value far = far_move_in_loop(g, access);
    prefetch(g, access, far ? ir_mul(far, ir_i64(ITERATIONS_PER_YIELD)) : NULL, SECOND_LEVEL);
    prefetch(g, access, move_of_access(g, (Step){.to = NEXT_TILE}, access), SECOND_LEVEL);
}

void prefetch_end_lanes(GangBuilder *g, Value access) {
    Value move = g->shapes->code->plan.prefetches ? move_to_next_stage(g, access) : NULL;
    for (unsigned lane = 0; move && lane < g->lanes; lane += g->lanes - 1)
        fetch_line(ir_offset(scalar_lane(g, access, &(Map){0}, address_of(access), lane), move), SECOND_LEVEL);
}

/* Any value will do for an idle lane. */
static Value in_lane(GangBuilder *g, Value value, int lane) {
    return ir_freeze(LLVMBuildExtractElement(builder(), vector_of(g, value), ir_i32(lane), ""));
}

/* A short row ends before the processor has seen a stream in it. But the next gang's rows are likely to follow this
 * gang's, at the same pitch. */
void prefetch_next_rows(GangBuilder *g, Value call) {
    if (!g->shapes->code->plan.prefetches) return;
    Value next = in_lane(g, operand(call, 0), 0);
    Value pitch = ir_sub(ir_to_bits(in_lane(g, operand(call, 0), 1)), ir_to_bits(next));
    pitch = ir_select(ir_compare(LLVMIntULE, pitch, ir_i64(LONGEST_PITCH)), pitch, ir_i64(0));
    next = ir_offset(next, ir_mul(pitch, ir_i64(g->lanes)));
    for (unsigned lane = 0; lane < g->lanes; lane++, next = ir_offset(next, pitch)) fetch_line(next, SECOND_LEVEL);
}

static bool leads_its_struct(Value load) {
    BaseOffset at = base_offset_of(load);
    for (Value other = load; (other = LLVMGetPreviousInstruction(other));)
        if (LLVMIsALoadInst(other) && have_same_base(base_offset_of(other), at)) return false;
    return true;
}

/* Gathers do not train the processor's prefetcher. */
void prefetch_structs(const GangBuilder *g, Value load) {
    Shape s = shape_of(g->shapes, address_of(load));
    if (!g->shapes->code->plan.prefetches || !has_stride(s) || s.stride > LARGEST_STRUCT) return;
    if (is_thread_memory(address_of(load)) || !leads_its_struct(load)) return;
    for (int64_t at = 0, span = s.stride * g->lanes; at < span; at += NAM_EXECUTOR_LINE)
        fetch_line(ir_offset_by(scalar_of(g, address_of(load)), GANGS_AHEAD * span + at), SECOND_LEVEL);
}

/* Of a slot's loads that move along with the main loop, the first in each row. */
static ValueList rows_of(const GangShapes *shapes, const PointerSlot *slot) {
    ValueList rows = {0};
    EACH_IN_FUNCTION(load, shapes->function) {
        if (!LLVMIsALoadInst(load) || !is_contiguous(shapes, load) || !is_affine(shapes, address_of(load))) continue;
        BaseOffset at = base_offset_of(load);
        bool is_new = slot_behind(&shapes->code->nam, at.base) == slot && rows.count <= MOST_STENCIL_ROWS;
        EACH(row, rows) {
            BaseOffset known = base_offset_of(*row);
            is_new &= !have_same_base(known, at) || llabs(known.offset - at.offset) > STENCIL_LEAD ||
                      block_of(*row) != block_of(load);
        }
        if (is_new) PUSH(rows, load);
    }
    return rows;
}

Map find_stencil_rows(const GangShapes *shapes) {
    Map all = {0};
    EACH(slot, shapes->code->nam.signature->slots) {
        ValueList rows = rows_of(shapes, slot);
        if (rows.count < 3 || rows.count > MOST_STENCIL_ROWS) continue;
        EACH(row, rows) set_add(&all, *row);
    }
    return all;
}
