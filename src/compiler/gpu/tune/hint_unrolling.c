/* Asks the driver to unroll the loops that index a small local array by their counters. It can once the runtime has
 * fixed their bounds, and the array then lives in registers:
 *
 *     for (i = 0; i < n; i++) a[i] = ...;   =>   [[unroll]] for (i = 0; i < n; i++) a[i] = ...;
 *
 * The array's length bounds the trip counts, so a nest that could grow large gets no hint. */
#include "gpu/variant.h"

#include "analysis/loops.h"
#include "analysis/polynomial.h"

#include <math.h>

enum { LARGEST_ARRAY = 1536 /* bytes */, MOST_ITERATIONS = 4096 /* of a nest */ };

/* Lowers the bounds of the loops whose counters make up an index. Several counters share the length out evenly. */
static void bound_trips(const LoopForest *forest, Polynomial index, uint64_t length, Map *trips) {
    LoopList counted = {0};
    EACH(term, index) {
        Value atom = term->degree ? LLVMIsAPHINode(term->factors[term->degree - 1]) : NULL;
        const Loop *loop = atom ? loop_at(forest, block_of(atom)) : NULL;
        if (loop && loop->latches.count == 1 && induction_of(loop, atom).phi) PUSH(counted, loop);
    }
    EACH(loop, counted) {
        size_t most = (size_t)ceil(pow((double)length, 1 / (double)counted.count));
        MapValue *bound = map_at(trips, *loop);
        bound->number = bound->number ? MIN(bound->number, most) : most;
    }
}

static void hint_in_function(const Variant *code, Value function) {
    LoopForest forest = find_loops(function);
    if (has_dispatchers(&forest) || !forest.loops.count) return;
    Polynomials *polynomials = find_polynomials(function);
    Map trips = {0};
    EACH_IN_FUNCTION(element, function) {
        if (!is_call_to(element, INTRINSIC_ELEMENT)) continue;
        const WordArray *array = &code->arrays.at[constant_operand(element, 0)];
        if (!array->is_tile && array->length * array->unit <= LARGEST_ARRAY)
            bound_trips(&forest, polynomial_of(polynomials, operand(element, 1)), array->length, &trips);
    }
    EACH(loop, forest.loops) {
        double iterations = 1;
        for (const Loop *outer = *loop; outer; outer = outer->parent)
            iterations *= (double)(map_get(&trips, outer).number ?: 1);
        if (iterations > MOST_ITERATIONS) return;
    }
    EACH(loop, forest.loops)
        if (set_has(&trips, *loop) && !is_kept_rolled(latch_of(*loop)))
            add_loop_hint(latch_of(*loop), UNROLL_IF_COUNTED);
}

void hint_unrolling(Kernel *nam) {
    const Variant *code = variant_of(nam);
    if (!(code->assumes & NAM_ASSUMES_SHORT_SLOTS) || !code->arrays.count) return;
    EACH_FUNCTION(function, nam->module)
        if (!LLVMIsDeclaration(function)) hint_in_function(code, function);
}
