/* Cooperative yields. In a grid-stride loop, the cells cover an array together. A gang that ran such a loop to its end
 * would use a cache line here and one there, in a few sets of the cache. So the gangs of a tile take it in turn.
 *
 *     for (i = x; i < n; i += stride) body;    =>    for (...) { if (++count % 4 == 0) yield(); body; } */
#include "cpu/vectorize/shapes.h"

enum { DEEPEST = 8 };

/* Whether a value is computed from an induction variable whose step is no constant. */
static bool strides_far(const Loop *loop, Value value, int depth) {
    if (depth == DEEPEST || !varies_in(loop, value) || is_access(value)) return false;
    if (LLVMIsAPHINode(value)) return induction_of(loop, value).phi && !LLVMIsAConstant(induction_of(loop, value).step);
    for (unsigned i = 0; i < operand_count(value); i++)
        if (strides_far(loop, operand(value, i), depth + 1)) return true;
    return false;
}

/* A lockstep loop is given its yields when it is made. */
static bool suspends_already(Value value) { return is_collective(value) || is_call_to(value, INTRINSIC_IN_EVERY_LANE); }

bool should_yield(const GangShapes *shapes, const Loop *loop) {
    if (!shapes->code->plan.yields || !is_in_entry(shapes) || loop->has_inner_loop ||
        any_in_loop(loop, suspends_already))
        return false;
    ValueList body = loop_instructions(loop);
    EACH(access, body)
        if (is_access(*access) && is_contiguous(shapes, *access) && !is_thread_memory(address_of(*access)) &&
            strides_far(loop, address_of(*access), 0))
            return true;
    return false;
}
