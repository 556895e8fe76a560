/* If a loop's exits can be decided without running it, it runs several iterations at a time. Nothing changes its order
 * but loads of memory that nobody writes.
 *
 * A whole batch has no exits: a test in front passes for all its iterations, or hands over to the old loop. A guarded
 * batch keeps them, and makes each load under a condition, which costs more but suits any number of iterations.
 *
 * A loop that reads memory gains because all of a batch's loads start together. A short loop of arithmetic, such as an
 * iteration to convergence, gains from its fewer branches, but the test for a batch that it cannot run is wasted work.
 * So it starts to batch only once it has proved long. */
#include "tune/batches.h"

#include "analysis/speculation.h"
#include "ir/build.h"
#include "tune/foresight.h"
#include "tune/tune.h"

/* In iterations. */
enum {
    WHOLE_BATCH = 8,
    GUARDED_BATCH = 6, /* each takes one of the seven registers that NVIDIA's GPUs have for conditions */
    LAST_BATCH = 4,
    ARITHMETIC_BATCH = 16,
    WARM_UP = 128,
    WARM_UP_BATCH = 4,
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
    Value passes;
} Batch;

/* Moves a copy's value, and what it needs, to the insertion point. */
static Value move_here(Batch *batch, Value value) {
    if (!LLVMIsAInstruction(value) || !set_has(&batch->blocks, block_of(value))) return value;
    for (unsigned i = 0; i < operand_count(value); i++) move_here(batch, operand(value, i));
    LLVMInstructionRemoveFromParent(value);
    LLVMInsertIntoBuilder(builder(), value);
    return value;
}

/* An iteration that never comes may overflow, hence the freeze. */
static void require(Batch *batch, Value test) {
    batch->passes = ir_and(LLVMBuildFreeze(builder(), test, ""), batch->passes);
}

/* One test for all of them, if `condition` holds a rising counter below a bound. */
static bool require_room(Batch *batch, Value condition, bool wanted, unsigned iterations) {
    enum { LARGEST_STEP = 1 << 20 };
    if (opcode_of(condition) != LLVMICmp || is_inside(batch->loop, operand(condition, 1))) return false;
    Value counter = operand(condition, 0), bound = operand(condition, 1);
    int64_t step = type_of(counter) == i32 || type_of(counter) == i64 ? step_of(batch->loop, counter) : 0;
    LLVMIntPredicate how = LLVMGetICmpPredicate(condition);
    bool is_below = wanted ? how == LLVMIntULT || how == LLVMIntSLT || how == LLVMIntNE
                           : how == LLVMIntUGE || how == LLVMIntSGE || how == LLVMIntEQ;
    if (!is_below || step <= 0 || step > LARGEST_STEP) return false;
    Value first = move_here(batch, copy_of(&batch->copies[0], counter));
    if (how != LLVMIntNE && how != LLVMIntEQ)
        require(batch, ir_compare(how == LLVMIntULT || how == LLVMIntUGE ? LLVMIntULT : LLVMIntSLT, first, bound));
    require(batch, ir_compare(LLVMIntUGT, ir_sub(bound, first), ir_like(first, (iterations - 1) * step)));
    return true;
}

/* Whether it is `a && b`, or with `is_and` false `a || b`. */
static bool joins(Value condition, bool is_and, Value *second) {
    bool is_select = opcode_of(condition) == LLVMSelect && operand(condition, 1 + is_and) == ir_int(i1, -!is_and);
    if (!is_select && opcode_of(condition) != (is_and ? LLVMAnd : LLVMOr)) return false;
    *second = operand(condition, is_select && !is_and ? 2 : 1);
    return true;
}

/* Tests at the gate that a condition of the loop is as wanted in the first few copies. */
static void require_in_copies(Batch *batch, Value condition, bool wanted, unsigned iterations) {
    Value second;
    if (is_inside(batch->loop, condition) && joins(condition, wanted, &second)) {
        require_in_copies(batch, operand(condition, 0), wanted, iterations);
        require_in_copies(batch, second, wanted, iterations);
    } else if (!require_room(batch, condition, wanted, iterations)) {
        for (unsigned i = 0; i < iterations; i++) {
            Value copy = move_here(batch, copy_of(&batch->copies[i], condition));
            require(batch, wanted ? copy : ir_not(copy));
        }
    }
}

static void move_exit_to_gate(Batch *batch, Block from, Block gate, unsigned iterations) {
    Value branch = LLVMGetBasicBlockTerminator(from);
    Block exit = exit_of(batch->loop, from);
    insert_at_end(gate);
    require_in_copies(batch, LLVMGetCondition(branch), LLVMGetSuccessor(branch, 1) == exit, iterations);
    for (unsigned i = 0; i < iterations; i++) cut_edge(copy_of_block(&batch->copies[i], from), exit);
}

/* With `keeps_last_exit` a batch may be the loop's last iterations. */
static void add_whole_batch(const InnerLoop *loop, unsigned count, ValueList loads, bool keeps_last_exit) {
    Block gate;
    Batch batch = {loop, unroll_in_front(loop, count, &gate), .passes = ir_int(i1, 1)};
    for (unsigned i = 0; i < count; i++)
        EACH(block, loop->blocks) set_add(&batch.blocks, copy_of_block(&batch.copies[i], *block));
    EACH(block, loop->blocks)
        if (exit_of(loop, *block))
            move_exit_to_gate(&batch, *block, gate, count - (keeps_last_exit && *block == loop->latch));
    Block first = copy_of_block(&batch.copies[0], header_of(loop)), start = block_before(first);
    insert_at_end(gate);
    ir_branch(batch.passes, start, header_of(loop));
    insert_at_end(start);
    EACH(load, loads)
        for (unsigned i = 0; i < count; i++) move_here(&batch, copy_of(&batch.copies[i], *load));
    ir_jump(first);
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

/* A loop in front that runs the first iterations, with all their exits. */
static void add_warm_up(const InnerLoop *loop) {
    Block gate;
    Map *copies = unroll_in_front(loop, WARM_UP_BATCH, &gate);
    Block latch = copy_of_block(&copies[WARM_UP_BATCH - 1], loop->latch);
    insert_at_end(gate);
    Value done = ir_phi(i32), next = ir_add(done, ir_i32(WARM_UP_BATCH));
    EACH_USER(entry, LLVMBasicBlockAsValue(gate))
        if (LLVMIsATerminatorInst(entry))
            add_incoming(done, block_of(entry) == latch ? next : ir_i32(0), block_of(entry));
    ir_branch(ir_compare(LLVMIntULT, done, ir_i32(WARM_UP)), copy_of_block(&copies[0], header_of(loop)),
              header_of(loop));
    keep_rolled(latch);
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
    Needs exits = needs_of_exits(loop);
    if (exits.is_unknown || exits.needs_loads || !exits.varies || !is_plain_loop(loop, false)) return 0;
    Survey found = survey(loop);
    if (found.loads.count) return exits.needs_floats ? 0 : found.cost * batch_loads(loop, &found);
    if (!found.is_arithmetic || !exits.needs_floats || found.cost > MOST_ARITHMETIC) return 0;
    add_warm_up(loop);
    add_whole_batch(loop, ARITHMETIC_BATCH, NO_VALUES, false);
    return (WARM_UP_BATCH + ARITHMETIC_BATCH) * found.cost;
}
