/* A tile's rows are too short for the processor to see a stream. But the thread goes on to the tile's next row, and
 * then to the next tile along x, and how far that moves an address can be read from the arithmetic that makes it. A
 * wrong guess is harmless. */
#include "cpu/vector/widener.h"

#include "analysis/address.h"
#include "ir/build.h"

enum { DEEPEST = 10, CACHE_LINE = 64 };

typedef enum { TO_NEXT_ROW, TO_NEXT_TILE } Step;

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

static void prefetch(const Widener *w, Step step, Value access) {
    enum { READ = 0, FIRST_LEVEL = 3, SECOND_LEVEL = 2, DATA = 1 };
    Value move = move_of(w, step, address_of(access), DEEPEST);
    if (!move) return;
    Value next = ir_offset(wide_of(w, address_of(access)).scalar, move);
    Value level = ir_i32(step == TO_NEXT_ROW ? FIRST_LEVEL : SECOND_LEVEL);
    for (uint64_t at = 0; at < w->lanes * size_of(accessed_type(access)); at += CACHE_LINE)
        ir_intrinsic("prefetch", pointer_type,
                     VALUES(ir_offset_by(next, (int64_t)at), ir_i32(READ), level, ir_i32(DATA)));
}

void prefetch_ahead(const Widener *w, Value access) {
    prefetch(w, TO_NEXT_ROW, access);
    prefetch(w, TO_NEXT_TILE, access);
}
