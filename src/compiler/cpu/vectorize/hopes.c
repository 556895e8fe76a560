/* Tests of a cell's position part the lanes only at an edge: of the space, of a clamped or wrapped index, of an int's
 * range. The gangs of a run hope to lie on none.
 *
 * A hope about steady values is settled before the run starts, which then ends where the hope would fail. Any other is
 * checked by each gang, and so must come early: before the gang has done something that cannot be done twice. If it
 * fails the run ends, and the general function takes that gang from the start. */
#include "cpu/vectorize/shapes.h"

#include "analysis/address.h"
#include "cpu/vectorize/vectorize.h"

#include <stdlib.h>

/* In instructions: the most work that a failed hope may waste. */
enum { MOST_EARLY = 250 };

/* In cells. An index that is known to wrap more often would keep the runs too short. */
enum { SHORTEST_PERIOD = 256 };

Map find_early_instructions(const Outline *blocks) {
    Map early = {0};
    for (int place = 0; place < blocks->count && blocks->at[place].loop == NO_NODE; place++) {
        EACH_INSTRUCTION(instruction, blocks->at[place].block) {
            bool is_final = may_write(instruction) && !is_call_to(instruction, INTRINSIC_FAIL_IF);
            if (is_final || early.count == MOST_EARLY) return early;
            set_add(&early, instruction);
        }
    }
    return early;
}

bool is_steady(const GangShapes *shapes, Value value) {
    if (LLVMIsAArgument(value)) return value == LLVMGetParam(shapes->blocks->function, GANG_ROW);
    return !LLVMIsAInstruction(value) || set_has(&shapes->steady, value);
}

static bool is_cell_index(const GangShapes *shapes, Value instruction) {
    return opcode_of(instruction) == LLVMAdd && is_call_to(operand(instruction, 1), INTRINSIC_LANE) &&
           operand(instruction, 0) == LLVMGetParam(shapes->blocks->function, GANG_FIRST);
}

/* Whether it may be computed where the cells would not have. runs.c keeps divisions from trapping. */
static bool is_harmless(Value instruction) {
    if (LLVMIsALoadInst(instruction))
        return has_flag(instruction, INVARIANT) && !sum_of_address(address_of(instruction)).terms.count;
    LLVMOpcode opcode = opcode_of(instruction);
    return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) || LLVMIsACmpInst(instruction) ||
           opcode == LLVMGetElementPtr || opcode == LLVMSelect || opcode == LLVMFreeze || is_pure_call(instruction);
}

static bool has_steady_operands(const GangShapes *shapes, Value instruction) {
    for (unsigned i = 0; i < operand_count(instruction); i++)
        if (!is_steady(shapes, operand(instruction, i))) return false;
    return is_harmless(instruction);
}

unsigned stepping_choice(const GangShapes *shapes, Value select) {
    unsigned way = is_uniform(shape_of(shapes, operand(select, 1))) ? 2 : 1;
    bool fits = is_uniform(shape_of(shapes, operand(select, 0))) && is_exact(shapes, operand(select, way)) &&
                is_uniform(shape_of(shapes, operand(select, 3 - way)));
    return fits ? way : 0;
}

static Shape exact_if(bool holds, int64_t stride) { return (Shape){holds ? SHAPE_EXACT : SHAPE_VARYING, stride}; }

/* That the lanes agree on a comparison, or that a clamp lets their values through. */
static Shape hope_of_agreement(const GangShapes *shapes, Value instruction) {
    Value stepping = stepping_operand(shapes, instruction);
    if (stepping) return exact_if(is_exact(shapes, stepping), 0);
    unsigned way = LLVMIsASelectInst(instruction) ? stepping_choice(shapes, instruction) : 0;
    return exact_if(way, shape_of(shapes, operand(instruction, way)).stride);
}

/* That the quotient stays the same. */
static Shape hope_of_division(const GangShapes *shapes, Value division) {
    int64_t stride = shape_of(shapes, operand(division, 0)).stride, divisor;
    bool is_short = integer_constant(operand(division, 1), &divisor) && divisor < stride * SHORTEST_PERIOD;
    bool fits = stride > 0 && !is_short && is_uniform(shape_of(shapes, operand(division, 1)));
    return exact_if(fits && bits_of(type_of(division)) >= 32, is_remainder(division) ? stride : 0);
}

static Shape steady_hope(const GangShapes *shapes, Value instruction) {
    if (is_division(instruction)) return hope_of_division(shapes, instruction);
    WrapRule rule = wrap_rule_of(shapes, instruction);
    if (!rule.bits) return hope_of_agreement(shapes, instruction);
    int64_t stride = shape_of(shapes, operand(instruction, 0)).stride;
    bool seldom_wraps = UINT64_C(1) << MIN(rule.bits, 63) >= (uint64_t)llabs(stride) * SHORTEST_PERIOD;
    Shape guess = LLVMIsACastInst(instruction) ? (Shape){SHAPE_GUESSED, stride} : shape_of(shapes, instruction);
    return exact_if(seldom_wraps && has_stride(guess) && bits_of(type_of(instruction)) <= 64, guess.stride);
}

static Shape early_hope(const GangShapes *shapes, Value instruction) {
    Shape guess = shape_of(shapes, instruction);
    bool seldom_wraps = guess.kind == SHAPE_GUESSED && !LLVMIsAPHINode(instruction) &&
                        is_exact(shapes, operand(instruction, 0)) && wrap_rule_of(shapes, instruction).bits >= 31;
    return seldom_wraps ? exact_if(true, guess.stride) : hope_of_agreement(shapes, instruction);
}

/* What is steady or early depends on no loop, so its operands' shapes are final. */
Shape hoped_shape(GangShapes *shapes, Value instruction) {
    Shape known = shape_of(shapes, instruction), hope = exact_if(false, 0);
    bool may_be_steady = has_steady_operands(shapes, instruction) || is_cell_index(shapes, instruction);
    /* What cannot wrap within a gang may still do so between gangs. */
    if (may_be_steady && known.kind == SHAPE_EXACT && !wrap_rule_of(shapes, instruction).bits)
        return set_add(&shapes->steady, instruction), known;
    if (may_be_steady) hope = steady_hope(shapes, instruction);
    if (hope.kind == SHAPE_EXACT)
        set_add(&shapes->steady, instruction);
    else if (known.kind != SHAPE_EXACT && set_has(&shapes->early, instruction))
        hope = early_hope(shapes, instruction);
    return hope.kind == SHAPE_EXACT && set_add(&shapes->hopes, instruction) ? hope : known;
}
