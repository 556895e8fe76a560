/* Asks the driver to unroll the loops that index a small local array by their counters. It can once the runtime has
 * fixed their bounds, and the array then lives in registers:
 *
 *     for (i = 0; i < n; i++) a[i] = ...;   =>   [[unroll]] for (i = 0; i < n; i++) a[i] = ...;
 *
 * The array's length bounds the trip counts, so a nest that could grow large gets no hint. A loop may still be longer,
 * if only some iterations index the array, and a driver would unroll even millions. So it sees only small bounds:
 *
 *     i < n   =>   i < n + (abs(n) <= <the length> ? 0 : opaque_zero()) */
#include "gpu/variant.h"

#include "analysis/loops.h"
#include "analysis/polynomial.h"
#include "analysis/speculation.h"
#include "ir/build.h"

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

typedef struct {
    Polynomials *polynomials;
    int64_t longest; /* of the arrays */
    Map seen;
} Bounds;

static void hide_if_large(const Bounds *bounds, Value user, unsigned index) {
    Value bound = operand(user, index);
    if (LLVMIsAInstruction(bound))
        insert_after(bound);
    else
        insert_at_start(function_of(user));
    Value is_small =
        ir_compare(LLVMIntULE, ir_add(bound, ir_like(bound, bounds->longest)), ir_like(bound, 2 * bounds->longest));
    if (is_small == ir_int(i1, 1)) return;
    Value zero = ir_resize(ir_call_to(INTRINSIC_OPAQUE_ZERO, NO_VALUES), type_of(bound));
    Value hidden = ir_add(bound, ir_select(is_small, ir_like(bound, 0), zero));
    LLVMSetOperand(user, index, hidden);
    /* A phi has an entry for each of a switch's edges, and those must agree. */
    for (unsigned i = 0; LLVMIsAPHINode(user) && i < operand_count(user); i++)
        if (LLVMGetIncomingBlock(user, i) == LLVMGetIncomingBlock(user, index)) LLVMSetOperand(user, i, hidden);
}

/* Follows an exit's condition back to what a driver may know. A literal counts only where a loop starts or ends. */
static void hide_large_bounds(Bounds *bounds, Value user) {
    if (!set_add(&bounds->seen, user)) return;
    for (unsigned i = 0; i < operand_count(user); i++) {
        Value input = operand(user, i);
        bool is_number = is_integer(type_of(input)) && bits_of(type_of(input)) >= 32;
        if (LLVMIsAConstantInt(input)) {
            if (is_number && (LLVMIsAPHINode(user) || LLVMIsAICmpInst(user))) hide_if_large(bounds, user, i);
        } else if (LLVMIsAInstruction(input) && !is_float(type_of(input))) {
            if (is_number && is_dispatch_constant(bounds->polynomials, &(Monomial){1, 1, {input}}))
                hide_if_large(bounds, user, i);
            else if (LLVMIsAPHINode(input) || is_speculatable(input) || is_division(input))
                hide_large_bounds(bounds, input);
        }
    }
}

static void hint_loop(Bounds *bounds, const Loop *loop) {
    add_loop_hint(latch_of(loop), UNROLL_IF_COUNTED);
    EACH(block, loop->blocks)
        if (exit_from(loop, *block)) hide_large_bounds(bounds, LLVMGetBasicBlockTerminator(*block));
}

static double iterations_of_nest(const Map *trips, const Loop *loop) {
    return (double)(map_get(trips, loop).number ?: 1) * (loop->parent ? iterations_of_nest(trips, loop->parent) : 1);
}

static void hint_in_function(const Variant *code, Value function) {
    LoopForest forest = find_loops(function);
    if (has_dispatchers(&forest) || !forest.loops.count) return;
    Bounds bounds = {.polynomials = find_polynomials(function)};
    Map trips = {0};
    EACH_IN_FUNCTION(element, function) {
        if (!is_call_to(element, INTRINSIC_ELEMENT)) continue;
        const WordArray *array = &code->arrays.at[constant_operand(element, 0)];
        if (array->is_tile || array->length * array->unit > LARGEST_ARRAY) continue;
        bound_trips(&forest, polynomial_of(bounds.polynomials, operand(element, 1)), array->length, &trips);
        bounds.longest = MAX(bounds.longest, (int64_t)array->length);
    }
    EACH(loop, forest.loops)
        if (iterations_of_nest(&trips, *loop) > MOST_ITERATIONS) return;
    EACH(loop, forest.loops)
        if (set_has(&trips, *loop) && !is_kept_rolled(latch_of(*loop))) hint_loop(&bounds, *loop);
}

void hint_unrolling(Kernel *nam) {
    const Variant *code = variant_of(nam);
    if (!(code->assumes & NAM_ASSUMES_SHORT_SLOTS) || !code->arrays.count) return;
    EACH_FUNCTION(function, nam->module)
        if (!LLVMIsDeclaration(function)) hint_in_function(code, function);
}
