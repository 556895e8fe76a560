/* The unmasked main loop, over a row's full gangs. Before it, scalar code computes the affine values of the first cell,
 * and from those for how many cells all the affine guards hold (see guards.c). In the loop they then cost nothing.
 *
 *     cells = min(cells left, reach of each guard) rounded down to whole gangs;
 *     for (done = 0; done != cells; done += lanes) the gang at first + done, with no mask;
 *     return first + cells; */
#include "cpu/vectorize/gang_builder.h"

#include <stdlib.h>

struct MainLoop {
    GangBuilder start; /* whose values are the first cell's */
    Value at, done;    /* the gang's first cell, counted from the row's start and from the loop's */
    Block next, ends_early;
};

static Value start_of(const MainLoop *loop, Value user, unsigned index) {
    return ir_freeze(scalar_of(&loop->start, operand(user, index)));
}

Value value_at_start(const GangBuilder *g, Value affine) { return scalar_of(&g->main_loop->start, affine); }

static Value sign_bit(Value number) { return ir_shl(ir_like(number, 1), bits_of(type_of(number)) - 1); }

static Value divide_safely(const MainLoop *loop, Value division) {
    Value a = start_of(loop, division, 0), b = start_of(loop, division, 1), traps = ir_is_zero(b);
    if (is_signed_division(division))
        traps = ir_or(traps, ir_and(ir_compare(LLVMIntEQ, a, sign_bit(a)), ir_is_zero(ir_not(b))));
    return ir_binary(opcode_of(division), a, ir_select(traps, ir_like(b, 1), b));
}

/* Each of these gives a slack: how far the strided operand may move, as an unsigned number, with the guard holding. */

static Value least(Value a, Value b) { return ir_llvm_intrinsic("umin", type_of(a), VALUES(a, b)); }

/* Signed numbers are shifted, and falling ones mirrored, so that the value rises toward the largest unsigned one. */
static Value as_rising(Value number, bool is_signed, int64_t stride) {
    if (is_signed) number = ir_xor(number, sign_bit(number));
    return stride < 0 ? ir_not(number) : number;
}

static Value slack_of_comparison(const MainLoop *loop, Value comparison, unsigned side, int64_t stride) {
    LLVMIntPredicate how = LLVMGetICmpPredicate(comparison);
    bool is_signed = how >= LLVMIntSGT;
    Value value = as_rising(ir_to_bits(start_of(loop, comparison, side)), is_signed, stride);
    Value gap = ir_sub(as_rising(ir_to_bits(start_of(loop, comparison, !side)), is_signed, stride), value);
    if (how == LLVMIntEQ || how == LLVMIntNE)
        return ir_llvm_intrinsic("usub.sat", type_of(gap), VALUES(gap, ir_like(gap, 1)));
    /* `value < bound` changes at the bound, and `value <= bound` after it. Mirroring swaps the two. */
    if (is_signed) how -= LLVMIntSGT - LLVMIntUGT;
    bool changes_at_bound = (how == LLVMIntULT || how == LLVMIntUGE) ^ side ^ (stride < 0);
    return least(ir_sub(gap, ir_like(gap, changes_at_bound)), ir_not(value));
}

static Value slack_of_division(const MainLoop *loop, Value division) {
    Value a = start_of(loop, division, 0), b = start_of(loop, division, 1), zero = ir_like(a, 0);
    bool is_signed = is_signed_division(division);
    Value fits = is_signed ? ir_and(ir_not(ir_is_negative(a)), ir_compare(LLVMIntSGT, b, zero)) : ir_is_nonzero(b);
    Value result = scalar_of(&loop->start, division),
          rest = is_remainder(division) ? result : ir_sub(a, ir_mul(result, b));
    return ir_select(fits, least(ir_add(ir_not(rest), b), ir_not(as_rising(a, is_signed, 1))), zero);
}

static Value slack_of(const MainLoop *loop, Value guard, unsigned side, int64_t stride) {
    if (LLVMIsAICmpInst(guard)) return slack_of_comparison(loop, guard, side, stride);
    if (is_division(guard)) return slack_of_division(loop, guard);
    WrapRule rule = wrap_rule_of(loop->start.shapes, guard);
    return ir_not(as_rising(ir_resize(start_of(loop, guard, 0), integer_type(rule.bits)), rule.is_signed, stride));
}

static Value takes_strided_way(const GangBuilder *g, Value select) {
    Value test = scalar_of(g, operand(select, 0));
    return strided_choice(g->shapes, select) == 1 ? test : ir_not(test);
}

/* For how many cells after the first the guard holds. */
static Value reach_of(const MainLoop *loop, Value guard) {
    const GangShapes *shapes = loop->start.shapes;
    if (LLVMIsASelectInst(guard)) return ir_resize_signed(ir_freeze(takes_strided_way(&loop->start, guard)), i64);
    unsigned side = is_uniform(shapes, operand(guard, 0));
    int64_t stride = shape_of(shapes, operand(guard, side)).stride;
    return ir_binary(LLVMUDiv, ir_resize(slack_of(loop, guard, side, stride), i64), ir_i64(llabs(stride)));
}

/* Returns the least reach, or `most`. */
static Value compute_start(MainLoop *loop, Value most) {
    const GangShapes *shapes = loop->start.shapes;
    EACH_IN_FUNCTION(instruction, shapes->function) {
        if (is_call_to(instruction, INTRINSIC_LANE))
            define(&loop->start, instruction, (GangValue){.scalar = ir_i64(0)});
        if (!is_affine(shapes, instruction)) continue;
        Value value =
            is_division(instruction) ? divide_safely(loop, instruction) : first_lane(&loop->start, instruction);
        define(&loop->start, instruction, (GangValue){.scalar = value});
        if (set_has(&shapes->guards, instruction)) most = least(most, reach_of(loop, instruction));
    }
    return most;
}

static Block block_returning(Value function, Value result) {
    insert_at_end(append_block(function));
    LLVMBuildRet(builder(), result);
    return current_block();
}

void open_main_loop(GangBuilder *g) {
    MainLoop *loop = g->main_loop = NEW(MainLoop);
    loop->start = (GangBuilder){g->shapes, g->isa, g->lanes, .function = g->function};
    Value entry = g->shapes->function, row = LLVMGetParam(g->function, GANG_ROW);
    Value first = LLVMGetParam(g->function, GANG_FIRST), lanes = ir_i64(g->lanes);
    define(&loop->start, LLVMGetParam(entry, GANG_ROW), (GangValue){.scalar = row});
    define(&loop->start, LLVMGetParam(entry, GANG_FIRST), (GangValue){.scalar = first});
    Block start = following_block();
    Value left = ir_sub(row_field(row, offsetof(nam_row, count), i64), first);
    Block before = current_block(), header = append_block(g->function), none = block_returning(g->function, first);
    insert_at_end(before);
    ir_branch(ir_compare(LLVMIntUGE, left, lanes), start, none);
    insert_at_end(start);
    Value cells = ir_and(ir_add(compute_start(loop, ir_sub(left, ir_i64(1))), ir_i64(1)), ir_i64(-(int64_t)g->lanes));
    ir_branch(ir_is_nonzero(cells), header, none);

    insert_at_end(header);
    loop->done = ir_phi(i64);
    loop->at = ir_add(first, loop->done);
    define(g, LLVMGetParam(entry, GANG_FIRST), (GangValue){.scalar = loop->at});
    loop->ends_early = block_returning(g->function, loop->at);
    Block ends = append_block(g->function);
    insert_at_end(ends);
    LLVMBuildRet(builder(), ir_add(first, cells));
    insert_at_end(loop->next = append_block(g->function));
    Value next = ir_add(loop->done, lanes);
    branch_mostly(ir_compare(LLVMIntNE, next, cells), header, ends);
    LLVMAddIncoming(loop->done, (Value[]){ir_i64(0), next}, (Block[]){start, loop->next}, 2);
    insert_at_end(header);
}

void end_gang(const GangBuilder *g) { g->main_loop ? ir_jump(g->main_loop->next) : LLVMBuildRetVoid(builder()); }

static void check_guard(const GangBuilder *g, Value guard) {
    Value holds = LLVMIsAICmpInst(guard)     ? lanes_agree(g, guard)
                  : LLVMIsASelectInst(guard) ? takes_strided_way(g, guard)
                                             : stride_holds(g, guard);
    Block goes_on = following_block();
    branch_mostly(ir_freeze(holds), goes_on, g->main_loop->ends_early);
    insert_at_end(goes_on);
}

Value known_in_main_loop(const GangBuilder *g, Value instruction) {
    bool is_guard = set_has(&g->shapes->guards, instruction);
    if (!is_affine(g->shapes, instruction))
        return is_guard ? check_guard(g, instruction), first_lane(g, instruction) : NULL;
    if (!is_guard && !is_division(instruction)) return NULL;
    Value start = value_at_start(g, instruction);
    int64_t stride = shape_of(g->shapes, instruction).stride;
    return stride ? add_offset(start, ir_mul(g->main_loop->done, ir_i64(stride))) : start;
}
