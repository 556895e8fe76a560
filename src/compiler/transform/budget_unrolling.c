/* A code-size budget for full unrolling. LLVM and the drivers judge each loop by itself, so many short constant loops
 * multiply a nam's size. If unrolling them all would be over the budget, all but the smallest are marked to stay
 * rolled, as by `#pragma nounroll`. A loop that has a pragma of its own is left alone. */
#include "analysis/trip_counts.h"
#include "kernel/kernel.h"

/* In instructions. Nothing unrolls a loop to more than LARGEST_UNROLLED. A nam that is over the budget may grow only
 * a little: its arrays stay in memory, and then unrolling saves no more than the loops' own overhead. */
enum { LARGEST_UNROLLED = 16000, BUDGET = 16000, GROWTH_OVER_BUDGET = 1000 };

/* A loop with a constant trip count. */
typedef struct {
    const Loop *loop;
    size_t body;     /* with its inner loops unrolled */
    size_t unrolled; /* 0 if that is too large, or forbidden */
} Candidate;

typedef LIST(Candidate) Candidates;

/* Counting, branching and addressing mostly fold away in an unrolled loop. */
static bool survives_unrolling(const TripCounts *trips, Value instruction) {
    return !LLVMIsAPHINode(instruction) && !LLVMIsATerminatorInst(instruction) &&
           !LLVMIsAGetElementPtrInst(instruction) && !typical_value(trips, instruction);
}

static bool has_hint(const Loop *loop, const char *prefix) {
    EACH(latch, loop->latches)
        if (has_loop_hint(*latch, prefix)) return true;
    return false;
}

static void find_candidates(Value function, Candidates *found) {
    LoopForest forest = find_loops(function);
    TripCounts trips = count_trips(&forest);
    Map bodies = {0};
    EACH_IN_FUNCTION(instruction, function) {
        const Loop *loop = loop_at(&forest, block_of(instruction));
        if (loop) map_at(&bodies, loop)->number += survives_unrolling(&trips, instruction);
    }
    for (LoopList inner_last = forest.loops; inner_last.count;) {
        const Loop *loop = POP(inner_last);
        size_t body = map_get(&bodies, loop).number, size = body * trip_count(&trips, loop);
        size_t unrolled = size <= LARGEST_UNROLLED && !has_hint(loop, NO_UNROLLING) ? size : 0;
        if (size) PUSH(*found, (Candidate){loop, body, unrolled});
        if (loop->parent) map_at(&bodies, loop->parent)->number += unrolled ?: body;
    }
}

static bool fits(const Candidate *each, size_t largest) { return each->unrolled && each->unrolled <= largest; }

static size_t growth_up_to(Candidates loops, size_t largest) {
    size_t growth = 0;
    EACH(each, loops)
        if (fits(each, largest)) growth += each->unrolled - each->body;
    return growth;
}

void budget_unrolling(Kernel *nam) {
    Candidates loops = {0};
    EACH_FUNCTION(function, nam->module)
        if (!LLVMIsDeclaration(function)) find_candidates(function, &loops);
    size_t largest = LARGEST_UNROLLED;
    if (growth_up_to(loops, largest) <= BUDGET) return;
    nam->is_over_unroll_budget = true;
    while (growth_up_to(loops, largest) > GROWTH_OVER_BUDGET) largest /= 2;
    EACH(each, loops)
        if (!fits(each, largest) && !has_hint(each->loop, "llvm.loop.unroll."))
            EACH(latch, each->loop->latches) keep_rolled_for_size(*latch);
}
