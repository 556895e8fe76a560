/* If a loop's exits can be decided without running it, it runs several iterations at a time. Nothing changes its order
 * but loads of memory that nobody writes.
 *
 * A whole batch has no exits: a test in front passes for all its iterations, or hands over to the old loop. A guarded
 * batch keeps them, and makes each load under a condition, which costs more but suits any number of iterations.
 *
 * A loop that reads memory gains because all of a batch's loads start together. A short loop of arithmetic, such as an
 * iteration to convergence, gains from its fewer branches, but the test for a batch that it cannot run is wasted work.
 * So it starts to batch only once its counter shows it to be long. */
#include "gpu/tune/batches.h"

#include "analysis/speculation.h"
#include "gpu/tune/exit_tests.h"
#include "gpu/tune/foresight.h"
#include "gpu/tune/tune.h"
#include "ir/build.h"

/* In iterations. */
enum {
    WHOLE_BATCH = 8,
    GUARDED_BATCH = 6, /* each takes one of the seven registers that NVIDIA's GPUs have for conditions */
    LAST_BATCH = 4,
    ARITHMETIC_BATCH = 16,
    WARM_UP = 128,
};

enum {
    MOST_WORDS = 32,      /* of loads in flight, which take registers */
    MOST_IN_BATCH = 400,  /* instructions */
    MOST_ARITHMETIC = 24, /* instructions in a loop whose branch matters */
};

typedef struct {
    unsigned cost, words;
    bool strides, is_arithmetic;
    ValueList loads; /* to start early */
} Survey;

static void survey_load(const InnerLoop *loop, Value load, Survey *found) {
    Needs needs = needs_of(loop, address_of(load));
    if (needs.is_unknown || !needs.varies) return;
    PUSH(found->loads, load);
    found->words += words_of(type_of(load));
    found->strides |= needs.strides;
}

static Survey survey(const InnerLoop *loop) {
    Survey found = {.is_arithmetic = loop->blocks.count == 1};
    EACH(block, loop->blocks) {
        EACH_INSTRUCTION(instruction, *block) {
            if (LLVMIsAPHINode(instruction) || LLVMIsATerminatorInst(instruction)) continue;
            found.cost += cost_of(instruction);
            found.is_arithmetic &= is_speculatable(instruction);
            if (is_early_load(loop, instruction)) survey_load(loop, instruction, &found);
        }
    }
    return found;
}

typedef struct {
    const InnerLoop *loop;
    Map *copies;
    Map blocks; /* of all the copies */
    Value may_run;
} Batch;

/* Moves a copy's value, and what it needs, to the insertion point. */
static Value move_here(Batch *batch, Value value) {
    if (!LLVMIsAInstruction(value) || !set_has(&batch->blocks, block_of(value))) return value;
    for (unsigned i = 0; i < operand_count(value); i++) move_here(batch, operand(value, i));
    ir_move(value);
    return value;
}

/* An iteration that never comes may overflow, hence the freeze. */
static void require(Batch *batch, Value test) { batch->may_run = ir_and(ir_freeze(test), batch->may_run); }

/* Tests at the gate that the first few copies pass. A counter needs only room for them all. */
static void require_of_copies(Batch *batch, const ExitTest *test, unsigned iterations) {
    for (unsigned i = 0; !test->step && i < iterations; i++)
        require(batch, passes(test, move_here(batch, copy_of(&batch->copies[i], test->condition))));
    if (!test->step) return;
    Value first = move_here(batch, copy_of(&batch->copies[0], operand(test->condition, 0)));
    Value bound = operand(test->condition, 1);
    if (test->below != LLVMIntNE) require(batch, ir_compare(test->below, first, bound));
    require(batch, ir_compare(LLVMIntUGT, ir_sub(bound, first), ir_like(first, (iterations - 1) * test->step)));
}

/* With `keeps_last_exit` a batch may be the loop's last iterations. */
static void add_whole_batch(const InnerLoop *loop, unsigned count, ValueList loads, bool keeps_last_exit) {
    Block gate, kept = keeps_last_exit ? loop->latch : NULL;
    Batch batch = {loop, unroll_in_front(loop, count, &gate), .may_run = ir_int(i1, 1)};
    for (unsigned i = 0; i < count; i++)
        EACH(block, loop->blocks) set_add(&batch.blocks, copy_of_block(&batch.copies[i], *block));
    Block first = copy_of_block(&batch.copies[0], header_of(loop)), start = block_before(first);
    insert_at_end(gate);
    EACH(block, loop->blocks) {
        ExitTestList tests = exit_of(loop, *block) ? tests_at(loop, *block) : (ExitTestList){0};
        EACH(test, tests) require_of_copies(&batch, test, count - (*block == kept));
    }
    ir_branch(batch.may_run, start, header_of(loop));
    insert_at_end(start);
    EACH(load, loads)
        for (unsigned i = 0; i < count; i++) move_here(&batch, copy_of(&batch.copies[i], *load));
    ir_jump(first);
    /* Last, since it replaces phis that the copies' maps may hold. */
    EACH(block, loop->blocks)
        for (unsigned i = 0; exit_of(loop, *block) && i < count - (*block == kept); i++)
            cut_edge(copy_of_block(&batch.copies[i], *block), exit_of(loop, *block));
    keep_rolled(copy_of_block(&batch.copies[count - 1], loop->latch));
    keep_rolled(loop->latch);
}

/* Takes the loop's place with one that runs several iterations with all their exits, but starts their loads first.
 * Returns their number. */
static unsigned add_guarded_batch(const InnerLoop *loop, unsigned count, ValueList loads) {
    Block gate;
    Map *copies = unroll_in_front(loop, count, &gate);
    BlockList blocks = {0};
    for (unsigned i = 0; i < count; i++) {
        EACH(block, loop->blocks) PUSH(blocks, copy_of_block(&copies[i], *block));
        EACH(load, loads) set_flag(copy_of(&copies[i], *load), MOVABLE);
    }
    Block start = gather_loads(flow_graph_among(blocks));
    insert_at_end(gate);
    ir_branch(ir_int(i1, 1), start, header_of(loop));
    keep_rolled(copy_of_block(&copies[count - 1], loop->latch));
    return count;
}

/* A bound for the counter that is no further off than the real one, or than the warm-up is long. */
static Value nearer_bound(const InnerLoop *loop, const ExitTest *test, const Map *starts) {
    Value counter = operand(test->condition, 0), bound = operand(test->condition, 1);
    Value start = copy_of(starts, is_header_phi(loop, counter) ? counter : operand(counter, 0));
    Value length = ir_like(start, WARM_UP), end = ir_add(start, length);
    Value is_nearer = test->below == LLVMIntNE ? ir_compare(LLVMIntULT, length, ir_sub(bound, start))
                                               : ir_compare(test->below, end, bound);
    return ir_select(is_nearer, end, bound);
}

/* Puts a copy of a loop of one block in front, which differs only in that bound, and so costs a short loop nothing. */
static void add_warm_up(const InnerLoop *loop, size_t counted) {
    Block header = header_of(loop), exit = exit_of(loop, header), gate;
    Map starts = {0};
    insert_at_end(open_gate(loop, &starts));
    Value bound = nearer_bound(loop, &tests_at(loop, header).at[counted], &starts), goes_on = ir_int(i1, 1);
    ir_jump(header);

    Map *copy = unroll_in_front(loop, 1, &gate);
    ExitTestList tests = tests_at(loop, header); /* a gate replaces the header's phis */
    Block body = copy_of_block(copy, header), after = block_before(header);
    insert_at_end(gate);
    ir_branch(ir_int(i1, 1), body, header);
    Value branch = LLVMGetBasicBlockTerminator(body);
    insert_before(branch);
    EACH(test, tests) {
        Value passed = test == &tests.at[counted]
                           ? ir_compare(test->below, copy_of(copy, operand(test->condition, 0)), bound)
                           : passes(test, copy_of(copy, test->condition));
        goes_on = ir_select(goes_on, passed, ir_int(i1, 0));
    }
    ir_branch(goes_on, gate, after);
    insert_at_end(after);
    ir_move(branch);
    LLVMSetSuccessor(branch, LLVMGetSuccessor(branch, 0) == exit, header);
    EACH_PHI(phi, exit) move_incoming(phi, body, after);
    EACH_PHI(phi, header) add_incoming(phi, copy_of(copy, incoming_from(phi, header)), after);
}

/* Returns the copies made. */
static unsigned batch_arithmetic(const InnerLoop *loop) {
    ExitTestList tests = tests_at(loop, header_of(loop));
    EACH(test, tests) {
        int64_t bound;
        if (test->step != 1 || (integer_constant(operand(test->condition, 1), &bound) && bound < 2 * WARM_UP)) continue;
        add_warm_up(loop, (size_t)(test - tests.at));
        add_whole_batch(loop, ARITHMETIC_BATCH, NO_VALUES, false);
        return 1 + ARITHMETIC_BATCH;
    }
    return 0;
}

/* Where cells have lengths of their own, whole batches would leave each a different rest to wait for. Short steps
 * mostly find their data in the cache, above all in the inner loop of a window, and then guards only cost. Returns the
 * copies made. */
static unsigned batch_loads(const InnerLoop *loop, const Survey *found) {
    unsigned most = MIN(MOST_WORDS / found->words, MOST_IN_BATCH / found->cost);
    if (most < 2) return 0;
    if (has_lengths_from_memory(loop)) return add_guarded_batch(loop, MIN(most, GUARDED_BATCH), found->loads);
    if (loop->is_nested && !found->strides) return 0;
    unsigned count = 1u << (31 - __builtin_clz(MIN(most, WHOLE_BATCH))); /* lengths are often powers of two */
    add_whole_batch(loop, count, found->loads, true);
    return count +
           (found->strides && count > 2 ? add_guarded_batch(loop, MIN(LAST_BATCH, count - 1), found->loads) : 0);
}

unsigned batch_loop(const InnerLoop *loop) {
    if (loop->size > MOST_IN_BATCH / 2) return 0;
    Needs exits = needs_of_exits(loop);
    if (exits.is_unknown || exits.needs_loads || !exits.varies || !is_plain_loop(loop, false)) return 0;
    Survey found = survey(loop);
    if (found.loads.count) return exits.needs_floats ? 0 : found.cost * batch_loads(loop, &found);
    bool suits = found.is_arithmetic && exits.needs_floats && found.cost <= MOST_ARITHMETIC;
    return suits ? found.cost * batch_arithmetic(loop) : 0;
}
