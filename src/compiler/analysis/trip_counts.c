/* Counts iterations by simulating a loop's counters on constants. */
#include "analysis/trip_counts.h"

#include "ir/build.h"

enum { MOST_TRIPS = 256, DEEPEST_EXPRESSION = 5, MOST_COUNTERS = 8 };

typedef struct {
    Value phi, start, next;
} Counter;

typedef LIST(Counter) Counters;

/* The builder folds operations on constants, and so inserts nothing. */
static Value evaluate(const TripCounts *trips, Value value, int depth) {
    if (LLVMIsAConstantInt(value)) return value;
    if (LLVMIsAPHINode(value)) return map_get(&trips->counters, value).pointer;
    if (!depth || !LLVMIsAInstruction(value) || !is_integer(type_of(value))) return NULL;
    if (!LLVMIsACastInst(value) && !LLVMIsABinaryOperator(value) && !LLVMIsAICmpInst(value)) return NULL;
    Value a = evaluate(trips, operand(value, 0), depth - 1);
    if (!a) return NULL;
    if (LLVMIsACastInst(value)) return LLVMIsAConstantInt(ir_cast(opcode_of(value), a, type_of(value)));
    Value b = evaluate(trips, operand(value, 1), depth - 1);
    if (!b) return NULL;
    return LLVMIsAConstantInt(LLVMIsAICmpInst(value) ? ir_compare(LLVMGetICmpPredicate(value), a, b)
                                                     : ir_binary(opcode_of(value), a, b));
}

Value typical_value(const TripCounts *trips, Value value) { return evaluate(trips, value, DEEPEST_EXPRESSION); }

static Counters find_counters(const TripCounts *trips, const Loop *loop) {
    Counters counters = {0};
    EACH_PHI(phi, header_of(loop)) {
        if (operand_count(phi) != 2 || counters.count == MOST_COUNTERS) continue;
        Value start = typical_value(trips, initial_value(loop, phi));
        if (start) PUSH(counters, (Counter){phi, start, next_value(loop, phi)});
    }
    return counters;
}

static void restart(TripCounts *trips, Counters counters) {
    EACH(counter, counters) map_at(&trips->counters, counter->phi)->pointer = counter->start;
}

static void step(TripCounts *trips, Counters counters) {
    Value next[MOST_COUNTERS];
    for (size_t i = 0; i < counters.count; i++) next[i] = typical_value(trips, counters.at[i].next);
    for (size_t i = 0; i < counters.count; i++) map_at(&trips->counters, counters.at[i].phi)->pointer = next[i];
}

/* The number of steps before a test has the given outcome, or 0. */
static size_t steps_until(TripCounts *trips, Counters counters, Value test, bool outcome) {
    restart(trips, counters);
    for (size_t count = 0; count <= MOST_TRIPS; count++, step(trips, counters)) {
        Value result = typical_value(trips, test);
        if (!result) return 0;
        if (LLVMConstIntGetZExtValue(result) == outcome) return count;
    }
    return 0;
}

/* In `i < 8 && more`, the first test leads to a phi that is then false. */
static size_t steps_to_exit(TripCounts *trips, Counters counters, Value test, bool outcome) {
    if (!LLVMIsAPHINode(test)) return steps_until(trips, counters, test, outcome);
    for (unsigned i = 0; i < operand_count(test); i++) {
        Value branch = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(test, i));
        if (operand(test, i) == ir_int(i1, -outcome) && LLVMIsABranchInst(branch) && LLVMIsConditional(branch))
            return steps_until(trips, counters, LLVMGetCondition(branch),
                               LLVMGetSuccessor(branch, 0) == block_of(test));
    }
    return 0;
}

/* If the block's branch leaves the loop, counts the loop by that branch, and leaves its counters half way. */
static void count_by_exit(TripCounts *trips, const Loop *loop, Block block) {
    Value branch = LLVMGetBasicBlockTerminator(block);
    Block exit = exit_from(loop, block);
    if (!exit || !LLVMIsABranchInst(branch) || !LLVMIsConditional(branch)) return;
    Counters counters = find_counters(trips, loop);
    size_t count = steps_to_exit(trips, counters, LLVMGetCondition(branch), LLVMGetSuccessor(branch, 0) == exit);
    map_at(&trips->counts, loop)->number = count;
    restart(trips, counters);
    for (size_t i = 0; i < MAX(count / 2, 1); i++) step(trips, counters);
    if (!count)
        EACH(counter, counters) map_at(&trips->counters, counter->phi)->pointer = NULL;
}

TripCounts count_trips(const LoopForest *forest) {
    TripCounts trips = {0};
    EACH(index, forest->order) {
        const FlowNode *node = &forest->nodes.at[*index];
        if (node->block && node->loop && forest->nodes.at[node->loop->header].block && !trip_count(&trips, node->loop))
            count_by_exit(&trips, node->loop, node->block);
    }
    return trips;
}
