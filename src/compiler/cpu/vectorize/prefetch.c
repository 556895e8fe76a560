/* Fetches early what the processor's own prefetcher would miss. A wrong guess is harmless.
 *
 * A tile's rows are too short for it to see a stream. But the thread goes on to the tile's next row, to the next round
 * of a loop and to the next tile along x, and how far each moves an address can be read from the arithmetic that makes
 * it.
 *
 * A stencil's rows are long, but the one that comes from memory is hidden among those that are in the cache. */
#include "cpu/vectorize/widener.h"

#include "analysis/address.h"
#include "cpu/vectorize/places.h"
#include "ir/build.h"

#include <stdlib.h>

enum { DEEPEST = 10, MOST_STENCIL_ROWS = 7, STENCIL_LEAD = 2048 /* bytes */ };

typedef enum { SECOND_LEVEL = 2, FIRST_LEVEL } CacheLevel;

/* One of these, or the place of a loop's header: to its next round. */
typedef int Step;
enum { TO_NEXT_ROW = -1, TO_NEXT_TILE = -2 };

static Value add_moves(Value a, Value b) { return a && b ? ir_add(a, b) : a ? a : b; }

static Value scale_move(const Widener *w, Value move, Value factor) {
    if (!move || !is_uniform(shape_of(w->shapes, factor))) return NULL;
    return ir_mul(move, ir_resize_signed(wide_of(w, factor).scalar, i64));
}

/* What a loop's variable starts as, or NULL if the phi is none. */
static Value start_of(const Outline *blocks, Value phi) {
    int place = place_of(blocks, block_of(phi));
    if (operand_count(phi) == 1) return operand(phi, 0);
    for (unsigned way = 0; way < operand_count(phi); way++) {
        int from = place_of(blocks, LLVMGetIncomingBlock(phi, way));
        if (blocks->at[place].loop == place && from < place) return operand(phi, way);
    }
    return NULL;
}

/* What a loop adds to its variable in each round, if that is a constant or was made before the loop. */
static Value move_of_variable(const Widener *w, Value phi, int header) {
    for (unsigned way = 0; way < operand_count(phi); way++) {
        Value next = operand(phi, way), by = increment_of(next, phi);
        if (!by || is_made_in_loop(w->shapes->blocks, by, header)) continue;
        uint64_t unit = is_pointer(type_of(phi)) ? size_of(LLVMGetGEPSourceElementType(next)) : 1;
        return scale_move(w, ir_i64((int64_t)unit), by);
    }
    return NULL;
}

static Value move_of_field(const Widener *w, Step step, Value load) {
    Value row = LLVMGetParam(w->function, GANG_ROW);
    if (step == TO_NEXT_TILE && is_row_field(load, offsetof(nam_row, tile))) return ir_i64(1);
    if (step == TO_NEXT_TILE && is_row_field(load, offsetof(nam_row, position)))
        return row_field(row, offsetof(nam_row, tile_size), i64);
    bool is_y = is_row_field(load, offsetof(nam_row, cell[1])) || is_row_field(load, offsetof(nam_row, position[1]));
    if (step != TO_NEXT_ROW || !is_y) return NULL;
    Value has_rows = ir_compare(LLVMIntUGT, row_field(row, offsetof(nam_row, tile_size[1]), i64), ir_i64(1));
    return ir_resize(has_rows, i64);
}

/* An i64, or NULL for no move. */
static Value move_of(const Widener *w, Step step, Value value, int depth) {
    if (!depth-- || !LLVMIsAInstruction(value)) return NULL;
    int64_t by;
    switch (opcode_of(value)) {
    case LLVMLoad: return move_of_field(w, step, value);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt: return move_of(w, step, operand(value, 0), depth);
    case LLVMPHI:
        if (place_of(w->shapes->blocks, block_of(value)) == step) return move_of_variable(w, value, step);
        return start_of(w->shapes->blocks, value) ? move_of(w, step, start_of(w->shapes->blocks, value), depth) : NULL;
    case LLVMOr:
    case LLVMAdd:
        return add_moves(move_of(w, step, operand(value, 0), depth), move_of(w, step, operand(value, 1), depth));
    case LLVMMul:
        return add_moves(scale_move(w, move_of(w, step, operand(value, 0), depth), operand(value, 1)),
                         scale_move(w, move_of(w, step, operand(value, 1), depth), operand(value, 0)));
    case LLVMShl:
        if (!integer_constant(operand(value, 1), &by)) return NULL;
        return scale_move(w, move_of(w, step, operand(value, 0), depth), ir_i64((int64_t)(UINT64_C(1) << (by & 63))));
    case LLVMGetElementPtr: break;
    default: return NULL;
    }
    AddressSum sum = sum_of_operands(value);
    Value move = move_of(w, step, sum.base, depth);
    EACH(term, sum.terms)
        move = add_moves(move, scale_move(w, move_of(w, step, term->index, depth), ir_i64(term->scale)));
    return move;
}

static void fetch_line(Value address, CacheLevel level) {
    enum { READ = 0, DATA = 1 };
    ir_llvm_intrinsic("prefetch", pointer_type, VALUES(address, ir_i32(READ), ir_i32(level), ir_i32(DATA)));
}

static void prefetch(const Widener *w, Value access, Value move, CacheLevel level) {
    if (!move) return;
    Value next = ir_offset(wide_of(w, address_of(access)).scalar, move);
    for (uint64_t at = 0; at < w->lanes * size_of(accessed_type(access)); at += NAM_EXECUTOR_LINE)
        fetch_line(ir_offset(next, ir_i64((int64_t)at)), level);
}

static bool has_barrier(const Outline *blocks, int header) {
    for (int place = header; place <= blocks->at[header].latch; place++)
        EACH_INSTRUCTION(instruction, blocks->at[place].block)
            if (is_collective(instruction)) return true;
    return false;
}

/* For a load with which a tile stages its next piece of work; else NULL. */
static Value move_to_next_round(const Widener *w, Value access) {
    const Outline *blocks = w->shapes->blocks;
    if (!LLVMIsALoadInst(access) || is_thread_memory(address_of(access))) return NULL;
    int header =
        w->shapes->nam->flags & NAM_IS_COLLECTIVE ? blocks->at[place_of(blocks, block_of(access))].loop : NO_NODE;
    while (header != NO_NODE && !has_barrier(blocks, header)) header = blocks->at[header].outer;
    return header == NO_NODE ? NULL : move_of(w, header, address_of(access), DEEPEST);
}

/* For an access in a loop that strides far, and in which the gangs therefore take turns; else NULL. */
static Value move_to_next_turn(const Widener *w, Value access) {
    int header = w->shapes->blocks->at[place_of(w->shapes->blocks, block_of(access))].loop;
    Value move = header == NO_NODE ? NULL : move_of(w, header, address_of(access), DEEPEST);
    return move && !LLVMIsAConstant(move) ? ir_mul(move, ir_i64(ITERATIONS_PER_TURN)) : NULL;
}

void prefetch_ahead(const Widener *w, Value access) {
    if (set_has(&w->stencil_rows, access)) prefetch(w, access, ir_i64(STENCIL_LEAD), FIRST_LEVEL);
    Value to_next_round = move_to_next_round(w, access);
    prefetch(w, access, to_next_round, SECOND_LEVEL);
    if (to_next_round || !w->prefetches || is_thread_memory(address_of(access))) return;
    prefetch(w, access, move_of(w, TO_NEXT_ROW, address_of(access), DEEPEST), FIRST_LEVEL);
    prefetch(w, access, move_to_next_turn(w, access), SECOND_LEVEL);
    prefetch(w, access, move_of(w, TO_NEXT_TILE, address_of(access), DEEPEST), SECOND_LEVEL);
}

void prefetch_pattern(Widener *w, Value access) {
    Value move = move_to_next_round(w, access);
    for (unsigned lane = 0; move && lane < w->lanes; lane += w->lanes - 1)
        fetch_line(ir_offset(scalar_lane(w, access, &(Map){0}, address_of(access), lane), move), SECOND_LEVEL);
}

/* Of a slot's loads that move along with the run, the first in each row. */
static ValueList rows_of(const GangShapes *shapes, const PointerSlot *slot) {
    ValueList rows = {0};
    EACH_IN_FUNCTION(load, shapes->blocks->function) {
        if (!LLVMIsALoadInst(load) || !is_contiguous(shapes, load) || !is_steady(shapes, address_of(load))) continue;
        Place place = place_of_access(load);
        bool is_new = slot_behind(shapes->nam, place.base) == slot && rows.count <= MOST_STENCIL_ROWS;
        EACH(row, rows) {
            Place known = place_of_access(*row);
            is_new &= !are_near(known, place) || llabs(known.offset - place.offset) > STENCIL_LEAD ||
                      block_of(*row) != block_of(load);
        }
        if (is_new) PUSH(rows, load);
    }
    return rows;
}

Map find_stencil_rows(const GangShapes *shapes) {
    Map all = {0};
    EACH(slot, shapes->nam->signature->slots) {
        ValueList rows = rows_of(shapes, slot);
        if (rows.count < 3 || rows.count > MOST_STENCIL_ROWS) continue;
        EACH(row, rows) set_add(&all, *row);
    }
    return all;
}
