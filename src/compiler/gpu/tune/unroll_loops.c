/* Loop unrolling with hoisted loads. If a loop's exits can be decided without running it, the loads of several
 * iterations start together. Only loads of memory that nothing writes change their order.
 *
 *     for (; i < n; i++)    =>    for (; i + 7 < n; i += 8) { t0 = a[i]; ... t7 = a[i + 7]; sum += t0; ... }
 *         sum += a[i];            for (; i < n; i++) sum += a[i];
 *
 * That is unrolling without exits: one test in front passes for all the copies, or hands over to the old loop.
 * Predicated unrolling keeps the exits, and makes each load under its iteration's condition. It costs more, but suits
 * any trip count.
 *
 * A short loop of arithmetic, such as an iteration to convergence, gains from fewer branches. But the test in front is
 * wasted work where it fails, so such a loop runs unrolled only after a warm-up has shown it to be long. */
#include "analysis/address.h"
#include "analysis/speculation.h"
#include "gpu/tune/hoist_loads.h"
#include "gpu/tune/inner_loops.h"
#include "ir/build.h"

/* In iterations. */
enum {
    EXITLESS_FACTOR = 8,
    LIGHT_FACTOR = 16,     /* for a light body with one load */
    PREDICATED_FACTOR = 6, /* each takes one of the seven registers that NVIDIA's GPUs have for conditions */
    REMAINDER_FACTOR = 4,
    LEAST_ACROSS_BARRIERS = 4,
    ARITHMETIC_FACTOR = 16,
    WARM_UP = 128,
};

enum {
    MOST_WORDS = 32,      /* of loads in flight, which take registers */
    MOST_UNROLLED = 400,  /* instructions */
    LIGHT_BODY = 16,      /* instructions */
    MOST_ARITHMETIC = 24, /* instructions in a loop whose branch matters */
};

typedef struct {
    unsigned cost, words;
    bool has_long_stride, is_arithmetic, is_collective;
    ValueList loads; /* to hoist */
} Survey;

static void survey_load(const Loop *loop, Value load, Survey *found) {
    Slice slice = slice_of(loop, address_of(load));
    if (slice.is_opaque || !slice.varies) return;
    PUSH(found->loads, load);
    found->words += words_of(type_of(load));
    found->has_long_stride |= slice.has_long_stride;
}

static Survey survey(const Loop *loop) {
    Survey found = {.is_arithmetic = loop->blocks.count == 1, .is_collective = any_in_loop(loop, is_collective)};
    ValueList body = loop_instructions(loop);
    EACH(instruction, body) {
        if (LLVMIsAPHINode(*instruction) || LLVMIsATerminatorInst(*instruction)) continue;
        found.cost += cost_of(*instruction);
        found.is_arithmetic &= is_speculatable(*instruction);
        if (found.is_collective ? is_steady_load(*instruction) : is_hoistable_load(loop, *instruction))
            survey_load(loop, *instruction, &found);
    }
    return found;
}

typedef struct {
    Map *copies;
    Map blocks; /* of all the copies */
    Value may_run;
} Unrolled;

/* Moves a copy's value, and what it needs, to the insertion point. */
static Value move_here(Unrolled *body, Value value) {
    if (!LLVMIsAInstruction(value) || !set_has(&body->blocks, block_of(value))) return value;
    for (unsigned i = 0; i < operand_count(value); i++) move_here(body, operand(value, i));
    ir_move(value);
    return value;
}

/* An iteration that never comes may overflow, hence the freeze. */
static void require(Unrolled *body, Value test) { body->may_run = ir_and(ir_freeze(test), body->may_run); }

/* Requires the first few copies to pass a test. An induction variable needs only room for all their steps. */
static void require_of_copies(Unrolled *body, const ExitTest *test, unsigned iterations) {
    for (unsigned i = 0; !test->step && i < iterations; i++)
        require(body, passes(test, move_here(body, copy_of(&body->copies[i], test->condition))));
    if (!test->step) return;
    Value first = move_here(body, copy_of(&body->copies[0], operand(test->condition, 0)));
    Value bound = operand(test->condition, 1);
    if (test->below != LLVMIntNE) require(body, ir_compare(test->below, first, bound));
    require(body, ir_compare(LLVMIntUGT, ir_sub(bound, first), ir_like(first, (iterations - 1) * test->step)));
}

/* With `keeps_last_exit`, the last copy may be the loop's last iteration. */
static void unroll_without_exits(const Loop *loop, unsigned count, ValueList loads, bool keeps_last_exit) {
    Block top, kept = keeps_last_exit ? latch_of(loop) : NULL;
    Unrolled body = {unroll_in_front(loop, count, &top), .may_run = ir_int(i1, 1)};
    for (unsigned i = 0; i < count; i++)
        EACH(block, loop->blocks) set_add(&body.blocks, copy_of_block(&body.copies[i], *block));
    Block first = copy_of_block(&body.copies[0], header_of(loop)), start = block_before(first);
    insert_at_end(top);
    EACH(block, loop->blocks) {
        ExitTestList tests = exit_from(loop, *block) ? tests_at(loop, *block) : (ExitTestList){0};
        EACH(test, tests) require_of_copies(&body, test, count - (*block == kept));
    }
    ir_branch(body.may_run, start, header_of(loop));
    insert_at_end(start);
    EACH(load, loads)
        for (unsigned i = 0; i < count; i++) move_here(&body, copy_of(&body.copies[i], *load));
    ir_jump(first);
    /* Last, since it replaces phis that the copies' maps may hold. */
    EACH(block, loop->blocks)
        for (unsigned i = 0; exit_from(loop, *block) && i < count - (*block == kept); i++)
            cut_edge(copy_of_block(&body.copies[i], *block), exit_from(loop, *block));
    keep_rolled(copy_of_block(&body.copies[count - 1], latch_of(loop)));
    keep_rolled(latch_of(loop));
}

/* Leaves the old loop unreachable. Returns `count`. */
static unsigned unroll_predicated(const Loop *loop, unsigned count, ValueList loads) {
    Block top;
    Map *copies = unroll_in_front(loop, count, &top);
    BlockList blocks = {0};
    for (unsigned i = 0; i < count; i++) {
        EACH(block, loop->blocks) PUSH(blocks, copy_of_block(&copies[i], *block));
        EACH(load, loads) set_flag(copy_of(&copies[i], *load), HOISTABLE);
    }
    Block start = hoist_loads(flow_graph_among(blocks));
    insert_at_end(top);
    ir_branch(ir_int(i1, 1), start, header_of(loop));
    keep_rolled(copy_of_block(&copies[count - 1], latch_of(loop)));
    return count;
}

/* The counter's own bound, or the end of the warm-up if that comes first. */
static Value nearer_bound(const Loop *loop, const ExitTest *test, const Map *starts) {
    Value counter = operand(test->condition, 0), bound = operand(test->condition, 1);
    Value start = copy_of(starts, induction_of(loop, counter).phi);
    Value length = ir_like(start, WARM_UP), end = ir_add(start, length);
    Value is_nearer = test->below == LLVMIntNE ? ir_compare(LLVMIntULT, length, ir_sub(bound, start))
                                               : ir_compare(test->below, end, bound);
    return ir_select(is_nearer, end, bound);
}

/* Puts a copy in front of a loop of one block. Only the copy's bound differs, so a short loop pays nothing. */
static void add_warm_up(const Loop *loop, size_t counted) {
    Block header = header_of(loop), exit = exit_from(loop, header), top;
    Map starts = {0};
    insert_at_end(add_preheader(loop, &starts));
    Value bound = nearer_bound(loop, &tests_at(loop, header).at[counted], &starts), goes_on = ir_int(i1, 1);
    ir_jump(header);

    Map *copy = unroll_in_front(loop, 1, &top);
    ExitTestList tests = tests_at(loop, header); /* again, since the header's phis are new */
    Block body = copy_of_block(copy, header), after = block_before(header);
    insert_at_end(top);
    ir_branch(ir_int(i1, 1), body, header);
    Value branch = LLVMGetBasicBlockTerminator(body);
    insert_before(branch);
    EACH(test, tests) {
        Value passed = test == &tests.at[counted]
                           ? ir_compare(test->below, copy_of(copy, operand(test->condition, 0)), bound)
                           : passes(test, copy_of(copy, test->condition));
        goes_on = ir_select(goes_on, passed, ir_int(i1, 0));
    }
    ir_branch(goes_on, top, after);
    insert_at_end(after);
    ir_move(branch);
    LLVMSetSuccessor(branch, LLVMGetSuccessor(branch, 0) == exit, header);
    EACH_PHI(phi, exit) move_incoming(phi, body, after);
    EACH_PHI(phi, header) add_incoming(phi, copy_of(copy, incoming_from(phi, header)), after);
}

/* Returns the number of copies. */
static unsigned unroll_arithmetic(const Loop *loop) {
    ExitTestList tests = tests_at(loop, header_of(loop));
    EACH(test, tests) {
        int64_t bound;
        if (test->step != 1 || (integer_constant(operand(test->condition, 1), &bound) && bound < 2 * WARM_UP)) continue;
        add_warm_up(loop, (size_t)(test - tests.at));
        unroll_without_exits(loop, ARITHMETIC_FACTOR, NO_VALUES, false);
        return 1 + ARITHMETIC_FACTOR;
    }
    return 0;
}

static bool is_launch_data(Value address) {
    Value base = sum_of_address(address).base;
    return is_argument_buffer(base) || is_call_to(base, INTRINSIC_HEADER);
}

static bool comes_from_vector(Value value, Map *seen) {
    enum { MOST_EXAMINED = 500 };
    if (!LLVMIsAInstruction(value) || seen->count > MOST_EXAMINED || !set_add(seen, value)) return false;
    if (LLVMIsALoadInst(value)) return !is_launch_data(address_of(value));
    for (unsigned i = 0; i < operand_count(value); i++)
        if (comes_from_vector(operand(value, i), seen)) return true;
    return false;
}

/* Whether its bounds seem to come from a vector, and so to differ from cell to cell. */
static bool has_loaded_bounds(const Loop *loop) {
    Map seen = {0};
    EACH(block, loop->blocks)
        if (exit_from(loop, *block) && comes_from_vector(LLVMGetBasicBlockTerminator(*block), &seen)) return true;
    return false;
}

/* Returns the number of copies. Where trip counts diverge, unrolling without exits would leave each cell a different
 * remainder for the others to wait for. A nested loop with a short stride mostly finds its data in the cache. */
static unsigned unroll_for_loads(const Loop *loop, const Survey *found) {
    unsigned most = MIN(MOST_WORDS / found->words, MOST_UNROLLED / found->cost);
    if (most < 2) return 0;
    if (has_loaded_bounds(loop)) return unroll_predicated(loop, MIN(most, PREDICATED_FACTOR), found->loads);
    if (loop->parent && !found->has_long_stride) return 0;
    most = MIN(most, found->words == 1 && found->cost <= LIGHT_BODY ? LIGHT_FACTOR : EXITLESS_FACTOR);
    unsigned count = 1u << (31 - __builtin_clz(most)); /* trip counts are often powers of two */
    unroll_without_exits(loop, count, found->loads, true);
    if (!found->has_long_stride || count == 2) return count;
    return count + unroll_predicated(loop, MIN(REMAINDER_FACTOR, count - 1), found->loads);
}

/* Returns the number of copies. The cells of a tile wait for memory together, so no other hides that wait.
 * pipeline_loads then starts the loads of the next copies too, and takes a body that is too long for this. */
static unsigned unroll_across_barriers(const Loop *loop, const Survey *found) {
    unsigned most = MIN(MIN(MOST_WORDS / found->words, MOST_UNROLLED / found->cost), EXITLESS_FACTOR);
    if (most < LEAST_ACROSS_BARRIERS) return 0;
    EACH(load, found->loads)
        if (!is_hoistable_load(loop, *load)) return unroll_predicated(loop, most, found->loads);
    unsigned count = most == EXITLESS_FACTOR && found->words == 1 ? most : LEAST_ACROSS_BARRIERS;
    unroll_without_exits(loop, count, found->loads, true);
    return count;
}

static unsigned unroll_loop(const Loop *loop) {
    if (loop_instructions(loop).count > MOST_UNROLLED / 2) return 0;
    Slice exits = slice_of_exits(loop);
    if (exits.is_opaque || exits.has_loads || !exits.varies || any_in_loop(loop, is_obstacle_but_no_collective))
        return 0;
    Survey found = survey(loop);
    if (found.is_collective)
        return found.loads.count && !exits.has_floats ? found.cost * unroll_across_barriers(loop, &found) : 0;
    if (found.loads.count) return exits.has_floats ? 0 : found.cost * unroll_for_loads(loop, &found);
    bool suits = found.is_arithmetic && exits.has_floats && found.cost <= MOST_ARITHMETIC;
    return suits ? found.cost * unroll_arithmetic(loop) : 0;
}

void unroll_loops(Kernel *nam) { transform_inner_loops(nam, unroll_loop); }
