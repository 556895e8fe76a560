/* Speculative guards. Tests of a cell's position diverge only at an edge: of the space, of a clamped or wrapped index,
 * of an int's range. The unmasked main loop assumes that its gangs lie on no edge, and ends where that would be wrong.
 *
 *     if (x + 1 < width) ...    is a uniform branch        i / width    is uniform        i % width    has i's stride
 *
 * A guard on affine values is tested once, before the loop. Any other is tested by each gang, and so must come while
 * the gang can still be restarted: before it has written anything. If that test fails, the masked function runs the
 * gang. */
#include "cpu/vectorize/shapes.h"

#include "analysis/address.h"

#include <stdlib.h>

/* In instructions: the most work that a failed guard may waste. */
enum { MOST_RESTARTABLE = 250 };

/* In cells. An index that is known to wrap more often would end the main loop too often. */
enum { SHORTEST_PERIOD = 256 };

Map find_restartable(const GangShapes *shapes) {
    Map found = {0};
    EACH_IN_FUNCTION(instruction, shapes->function) {
        bool is_final = may_write(instruction) && !is_call_to(instruction, INTRINSIC_FAIL_IF);
        if (is_final || found.count == MOST_RESTARTABLE || loop_at(&shapes->loops, block_of(instruction))) break;
        set_add(&found, instruction);
    }
    return found;
}

bool is_affine(const GangShapes *shapes, Value value) {
    if (LLVMIsAArgument(value)) return value == LLVMGetParam(shapes->function, GANG_ROW);
    return !LLVMIsAInstruction(value) || set_has(&shapes->affine, value);
}

static bool is_cell_index(const GangShapes *shapes, Value instruction) {
    return opcode_of(instruction) == LLVMAdd && is_call_to(operand(instruction, 1), INTRINSIC_LANE) &&
           operand(instruction, 0) == LLVMGetParam(shapes->function, GANG_FIRST);
}

/* Whether it may be computed where the cells would not have. main_loop.c keeps divisions from trapping. */
static bool can_be_hoisted(Value instruction) {
    if (LLVMIsALoadInst(instruction))
        return has_flag(instruction, INVARIANT) && !sum_of_address(address_of(instruction)).terms.count;
    LLVMOpcode opcode = opcode_of(instruction);
    return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) || LLVMIsACmpInst(instruction) ||
           opcode == LLVMGetElementPtr || opcode == LLVMSelect || opcode == LLVMFreeze || is_pure_call(instruction);
}

static bool has_affine_operands(const GangShapes *shapes, Value instruction) {
    for (unsigned i = 0; i < operand_count(instruction); i++)
        if (!is_affine(shapes, operand(instruction, i))) return false;
    return can_be_hoisted(instruction);
}

unsigned strided_choice(const GangShapes *shapes, Value select) {
    unsigned way = is_uniform(shapes, operand(select, 1)) ? 2 : 1;
    bool fits = is_uniform(shapes, operand(select, 0)) && is_exact(shapes, operand(select, way)) &&
                is_uniform(shapes, operand(select, 3 - way));
    return fits ? way : 0;
}

static Shape exact_if(bool holds, int64_t stride) { return (Shape){holds ? SHAPE_EXACT : SHAPE_VARYING, stride}; }

/* Assumes that the lanes agree on a comparison, or that a clamp lets their values through. */
static Shape assume_agreement(const GangShapes *shapes, Value instruction) {
    Value strided = strided_operand(shapes, instruction);
    if (strided) return exact_if(is_exact(shapes, strided), 0);
    unsigned way = LLVMIsASelectInst(instruction) ? strided_choice(shapes, instruction) : 0;
    return exact_if(way, shape_of(shapes, operand(instruction, way)).stride);
}

/* Assumes that the quotient stays the same. */
static Shape assume_division(const GangShapes *shapes, Value division) {
    int64_t stride = shape_of(shapes, operand(division, 0)).stride, divisor;
    bool is_short = integer_constant(operand(division, 1), &divisor) && divisor < stride * SHORTEST_PERIOD;
    bool fits = stride > 0 && !is_short && is_uniform(shapes, operand(division, 1));
    return exact_if(fits && bits_of(type_of(division)) >= 32, is_remainder(division) ? stride : 0);
}

static Shape guard_before_loop(const GangShapes *shapes, Value instruction) {
    if (is_division(instruction)) return assume_division(shapes, instruction);
    WrapRule rule = wrap_rule_of(shapes, instruction);
    if (!rule.bits) return assume_agreement(shapes, instruction);
    int64_t stride = shape_of(shapes, operand(instruction, 0)).stride;
    bool seldom_wraps = UINT64_C(1) << MIN(rule.bits, 63) >= (uint64_t)llabs(stride) * SHORTEST_PERIOD;
    Shape likely = LLVMIsACastInst(instruction) ? (Shape){SHAPE_IF_NO_WRAP, stride} : shape_of(shapes, instruction);
    return exact_if(seldom_wraps && has_stride(likely) && bits_of(type_of(instruction)) <= 64, likely.stride);
}

static Shape guard_in_gang(const GangShapes *shapes, Value instruction) {
    Shape likely = shape_of(shapes, instruction);
    bool seldom_wraps = likely.kind == SHAPE_IF_NO_WRAP && !LLVMIsAPHINode(instruction) &&
                        is_exact(shapes, operand(instruction, 0)) && wrap_rule_of(shapes, instruction).bits >= 31;
    return seldom_wraps ? exact_if(true, likely.stride) : assume_agreement(shapes, instruction);
}

/* What is affine or restartable depends on no loop, so its operands' shapes are final. */
Shape speculate_shape(GangShapes *shapes, Value instruction) {
    Shape known = shape_of(shapes, instruction), assumed = exact_if(false, 0);
    bool may_be_affine = has_affine_operands(shapes, instruction) || is_cell_index(shapes, instruction);
    /* What cannot wrap within a gang may still do so between gangs. */
    if (may_be_affine && known.kind == SHAPE_EXACT && !wrap_rule_of(shapes, instruction).bits)
        return set_add(&shapes->affine, instruction), known;
    if (!shapes->code->plan.guards) return known;
    if (may_be_affine) assumed = guard_before_loop(shapes, instruction);
    if (assumed.kind == SHAPE_EXACT)
        set_add(&shapes->affine, instruction);
    else if (known.kind != SHAPE_EXACT && set_has(&shapes->restartable, instruction))
        assumed = guard_in_gang(shapes, instruction);
    return assumed.kind == SHAPE_EXACT && set_add(&shapes->guards, instruction) ? assumed : known;
}
