/* The loop over the gangs of a run. Before it, scalar code computes the steady values of the run's first cell, and from
 * them how many cells on the first steady hope would fail. In the loop those hopes then cost nothing. */
#include "cpu/vectorize/widener.h"

#include "ir/build.h"

#include <stdlib.h>

struct Run {
    Widener start;  /* whose values are the first cell's */
    Value at, done; /* the gang's first cell, counted in the row and in the run */
    Block next, ends_early;
};

static Value start_of(const Run *run, Value user, unsigned index) {
    return ir_freeze(wide_of(&run->start, operand(user, index)).scalar);
}

Value value_at_start(const Widener *w, Value steady) { return wide_of(&w->run->start, steady).scalar; }

static Value sign_bit(Value number) { return ir_shl(ir_like(number, 1), bits_of(type_of(number)) - 1); }

static Value divide_safely(const Run *run, Value division) {
    Value a = start_of(run, division, 0), b = start_of(run, division, 1), traps = ir_is_zero(b);
    if (is_signed_division(division))
        traps = ir_or(traps, ir_and(ir_compare(LLVMIntEQ, a, sign_bit(a)), ir_is_zero(ir_not(b))));
    return ir_binary(opcode_of(division), a, ir_select(traps, ir_like(b, 1), b));
}

/* Each of these gives a slack: how far the stepping operand may move, as an unsigned number, with the hope holding. */

static Value least(Value a, Value b) { return ir_llvm_intrinsic("umin", type_of(a), VALUES(a, b)); }

/* Signed numbers are shifted, and falling ones mirrored, so that the value rises toward the largest unsigned one. */
static Value as_rising(Value number, bool is_signed, int64_t stride) {
    if (is_signed) number = ir_xor(number, sign_bit(number));
    return stride < 0 ? ir_not(number) : number;
}

static Value slack_of_comparison(const Run *run, Value comparison, unsigned side, int64_t stride) {
    LLVMIntPredicate how = LLVMGetICmpPredicate(comparison);
    bool is_signed = how >= LLVMIntSGT;
    Value value = as_rising(ir_to_bits(start_of(run, comparison, side)), is_signed, stride);
    Value gap = ir_sub(as_rising(ir_to_bits(start_of(run, comparison, !side)), is_signed, stride), value);
    if (how == LLVMIntEQ || how == LLVMIntNE)
        return ir_llvm_intrinsic("usub.sat", type_of(gap), VALUES(gap, ir_like(gap, 1)));
    /* `value < bound` changes at the bound, and `value <= bound` after it. Mirroring swaps the two. */
    if (is_signed) how -= LLVMIntSGT - LLVMIntUGT;
    bool changes_at_bound = (how == LLVMIntULT || how == LLVMIntUGE) ^ side ^ (stride < 0);
    return least(ir_sub(gap, ir_like(gap, changes_at_bound)), ir_not(value));
}

static Value slack_of_division(const Run *run, Value division) {
    Value a = start_of(run, division, 0), b = start_of(run, division, 1), zero = ir_like(a, 0);
    bool is_signed = is_signed_division(division);
    Value fits = is_signed ? ir_and(ir_not(ir_is_negative(a)), ir_compare(LLVMIntSGT, b, zero)) : ir_is_nonzero(b);
    Value result = wide_of(&run->start, division).scalar,
          rest = is_remainder(division) ? result : ir_sub(a, ir_mul(result, b));
    return ir_select(fits, least(ir_add(ir_not(rest), b), ir_not(as_rising(a, is_signed, 1))), zero);
}

static Value slack_of(const Run *run, Value hope, unsigned side, int64_t stride) {
    if (LLVMIsAICmpInst(hope)) return slack_of_comparison(run, hope, side, stride);
    if (is_division(hope)) return slack_of_division(run, hope);
    WrapRule rule = wrap_rule_of(run->start.shapes, hope);
    return ir_not(as_rising(ir_resize(start_of(run, hope, 0), integer_type(rule.bits)), rule.is_signed, stride));
}

static Value takes_stepping_way(const Widener *w, Value select) {
    Value test = wide_of(w, operand(select, 0)).scalar;
    return stepping_choice(w->shapes, select) == 1 ? test : ir_not(test);
}

/* For how many cells after the first the hope holds. */
static Value reach_of(const Run *run, Value hope) {
    const GangShapes *shapes = run->start.shapes;
    if (LLVMIsASelectInst(hope)) return ir_resize_signed(ir_freeze(takes_stepping_way(&run->start, hope)), i64);
    unsigned side = is_uniform(shape_of(shapes, operand(hope, 0)));
    int64_t stride = shape_of(shapes, operand(hope, side)).stride;
    return ir_binary(LLVMUDiv, ir_resize(slack_of(run, hope, side, stride), i64), ir_i64(llabs(stride)));
}

/* Returns the least reach, or `most`. */
static Value compute_start(Run *run, Value most) {
    const GangShapes *shapes = run->start.shapes;
    for (int place = 0; place < shapes->blocks->count; place++) {
        EACH_INSTRUCTION(instruction, shapes->blocks->at[place].block) {
            if (is_call_to(instruction, INTRINSIC_LANE))
                define(&run->start, instruction, (WideValue){.scalar = ir_i64(0)});
            if (!is_steady(shapes, instruction)) continue;
            Value value =
                is_division(instruction) ? divide_safely(run, instruction) : first_lane(&run->start, instruction);
            define(&run->start, instruction, (WideValue){.scalar = value});
            if (set_has(&shapes->hopes, instruction)) most = least(most, reach_of(run, instruction));
        }
    }
    return most;
}

static Block block_returning(Value function, Value result) {
    insert_at_end(append_block(function));
    LLVMBuildRet(builder(), result);
    return current_block();
}

void open_run(Widener *w) {
    Run *run = w->run = NEW(Run);
    run->start = (Widener){w->shapes, w->isa, w->lanes, .function = w->function};
    Value entry = w->shapes->blocks->function, row = LLVMGetParam(w->function, GANG_ROW);
    Value first = LLVMGetParam(w->function, GANG_FIRST), lanes = ir_i64(w->lanes);
    define(&run->start, LLVMGetParam(entry, GANG_ROW), (WideValue){.scalar = row});
    define(&run->start, LLVMGetParam(entry, GANG_FIRST), (WideValue){.scalar = first});
    Block start = following_block();
    Value left = ir_sub(row_field(row, offsetof(nam_row, count), i64), first);
    Block before = current_block(), loop = append_block(w->function), none = block_returning(w->function, first);
    insert_at_end(before);
    ir_branch(ir_compare(LLVMIntUGE, left, lanes), start, none);
    insert_at_end(start);
    Value cells = ir_and(ir_add(compute_start(run, ir_sub(left, ir_i64(1))), ir_i64(1)), ir_i64(-(int64_t)w->lanes));
    ir_branch(ir_is_nonzero(cells), loop, none);

    insert_at_end(loop);
    run->done = ir_phi(i64);
    run->at = ir_add(first, run->done);
    define(w, LLVMGetParam(entry, GANG_FIRST), (WideValue){.scalar = run->at});
    run->ends_early = block_returning(w->function, run->at);
    Block ends = append_block(w->function);
    insert_at_end(ends);
    LLVMBuildRet(builder(), ir_add(first, cells));
    insert_at_end(run->next = append_block(w->function));
    Value next = ir_add(run->done, lanes);
    branch_mostly(ir_compare(LLVMIntNE, next, cells), loop, ends);
    LLVMAddIncoming(run->done, (Value[]){ir_i64(0), next}, (Block[]){start, run->next}, 2);
    insert_at_end(loop);
}

void end_gang(const Widener *w) { w->run ? ir_jump(w->run->next) : LLVMBuildRetVoid(builder()); }

static void check_hope(const Widener *w, Value hope) {
    Value holds = LLVMIsAICmpInst(hope)     ? lanes_agree(w, hope)
                  : LLVMIsASelectInst(hope) ? takes_stepping_way(w, hope)
                                            : stride_holds(w, hope);
    Block goes_on = following_block();
    branch_mostly(ir_freeze(holds), goes_on, w->run->ends_early);
    insert_at_end(goes_on);
}

Value known_in_run(const Widener *w, Value instruction) {
    bool is_hope = set_has(&w->shapes->hopes, instruction);
    if (!is_steady(w->shapes, instruction))
        return is_hope ? check_hope(w, instruction), first_lane(w, instruction) : NULL;
    if (!is_hope && !is_division(instruction)) return NULL;
    Value start = value_at_start(w, instruction);
    int64_t stride = shape_of(w->shapes, instruction).stride;
    return stride ? add_offset(start, ir_mul(w->run->done, ir_i64(stride))) : start;
}
