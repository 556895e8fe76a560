/* Tests of a cell's position part the lanes only at an edge: of the space, of a clamped index, of an int's range. Until
 * it has done something that cannot be done twice, a gang may hope to lie on no edge. Scalar code checks each hope, and
 * if one fails the gang declines, and the general function runs it from the start. */
#include "cpu/vector/widener.h"

#include "cpu/vector/vectorize.h"
#include "ir/build.h"

/* In instructions: the most work that declining may waste. */
enum { MOST_EARLY = 250 };

Map find_early_instructions(const Outline *blocks) {
    Map early = {0};
    for (int place = 0; place < blocks->count && blocks->at[place].loop == NO_NODE; place++) {
        EACH_INSTRUCTION(instruction, blocks->at[place].block) {
            bool is_final = may_write(instruction) && !is_call_to(instruction, FAIL_IF);
            if (is_final || early.count == MOST_EARLY) return early;
            set_add(&early, instruction);
        }
    }
    return early;
}

static bool is_exact(const GangShapes *shapes, Value value) { return shape_of(shapes, value).kind == SHAPE_EXACT; }

/* Of a select between a value that steps and a uniform one, such as a clamp: the former's place; else 0. */
static unsigned stepping_choice(const GangShapes *shapes, Value select) {
    unsigned way = is_uniform(shape_of(shapes, operand(select, 1))) ? 2 : 1;
    bool fits = is_uniform(shape_of(shapes, operand(select, 0))) && is_exact(shapes, operand(select, way)) &&
                is_uniform(shape_of(shapes, operand(select, 3 - way)));
    return fits ? way : 0;
}

Shape hoped_shape(const GangShapes *shapes, Value instruction) {
    Value stepping = stepping_operand(shapes, instruction);
    if (stepping && is_exact(shapes, stepping)) return (Shape){SHAPE_EXACT, 0};
    if (LLVMIsASelectInst(instruction) && stepping_choice(shapes, instruction))
        return shape_of(shapes, operand(instruction, stepping_choice(shapes, instruction)));
    Shape guess = shape_of(shapes, instruction);
    bool seldom_wraps = guess.kind == SHAPE_GUESSED && !LLVMIsAPHINode(instruction) &&
                        is_exact(shapes, operand(instruction, 0)) && wrap_rule_of(shapes, instruction).bits >= 31;
    return (Shape){seldom_wraps ? SHAPE_EXACT : SHAPE_VARYING, guess.stride};
}

static Value hope_holds(const Widener *w, Value instruction) {
    if (LLVMIsAICmpInst(instruction)) return lanes_agree(w, instruction);
    if (!LLVMIsASelectInst(instruction)) return stride_holds(w, instruction);
    Value test = wide_of(w, operand(instruction, 0)).scalar;
    return stepping_choice(w->shapes, instruction) == 1 ? test : ir_not(test);
}

void check_hope(const Widener *w, Value instruction) {
    Value holds = LLVMBuildFreeze(builder(), hope_holds(w, instruction), "");
    Block goes_on = following_block();
    branch_mostly(holds, goes_on, w->declines);
    insert_at_end(goes_on);
}
