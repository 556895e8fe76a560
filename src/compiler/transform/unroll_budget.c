/* LLVM and the drivers judge each loop by itself, so many short constant loops multiply a nam's size. This estimates
 * the size with all of them unrolled. If that is over the budget, all but the smallest are marked to stay rolled. */
#include "kernel/kernel.h"

#include "analysis/trip_counts.h"

/* In instructions. Nothing unrolls a loop to more than LARGEST_UNROLLED. A nam that is over the budget gets only the
 * ration: its arrays stay in memory, and then unrolling saves no more than the loops' own overhead. */
enum { LARGEST_UNROLLED = 16000, BUDGET = 16000, RATION = 1000 };

typedef struct {
    BlockList latches;
    size_t body;     /* with its inner loops unrolled */
    size_t unrolled; /* 0 if the trip count is unknown or large */
    bool is_forced;  /* by a pragma */
} Candidate;

typedef LIST(Candidate *) Candidates;

/* Counting, branching and addressing mostly fold away in an unrolled loop. */
static size_t lasting_size(TripCounts *trips, Block block) {
    size_t size = 0;
    EACH_INSTRUCTION(instruction, block)
        size += !LLVMIsAPHINode(instruction) && !LLVMIsATerminatorInst(instruction) &&
                !LLVMIsAGetElementPtrInst(instruction) && !typical_value(trips, instruction);
    return size;
}

static Candidate *candidate_for(Map *candidates, const Loop *loop) {
    MapValue *known = map_at(candidates, loop);
    if (!known->pointer) known->pointer = NEW(Candidate);
    return known->pointer;
}

static void note_latches(const LoopForest *forest, const FlowNode *node, Map *candidates) {
    EACH(edge, node->edges) {
        const Loop *loop = forest->nodes.at[edge->target].loop;
        if (!loop || loop->header != edge->target || !loop_contains(loop, node->loop)) continue;
        Candidate *closed = candidate_for(candidates, loop);
        PUSH(closed->latches, node->block);
        closed->is_forced |= has_loop_hint(node->block, "llvm.loop.unroll.");
    }
}

static bool stays_rolled(const Candidate *loop) {
    EACH(latch, loop->latches)
        if (is_kept_rolled(*latch)) return true;
    return false;
}

/* In postorder, a loop's header comes after all that the loop holds. */
static void find_candidates(Value function, Candidates *found) {
    LoopForest forest = find_loops(function);
    TripCounts trips = count_trips(&forest);
    Map candidates = {0};
    for (NodeList order = forest.order; order.count;) {
        int index = POP(order);
        const FlowNode *node = &forest.nodes.at[index];
        if (!node->loop) continue;
        Candidate *loop = candidate_for(&candidates, node->loop);
        if (node->block) loop->body += lasting_size(&trips, node->block), note_latches(&forest, node, &candidates);
        if (node->loop->header != index) continue;
        size_t unrolled = loop->body * trip_count(&trips, node->loop);
        if (unrolled && unrolled <= LARGEST_UNROLLED && !stays_rolled(loop)) loop->unrolled = unrolled;
        if (unrolled) PUSH(*found, loop);
        if (node->loop->parent) candidate_for(&candidates, node->loop->parent)->body += loop->unrolled ?: loop->body;
    }
}

static size_t growth_up_to(Candidates loops, size_t largest) {
    size_t growth = 0;
    EACH(loop, loops)
        if ((*loop)->unrolled && (*loop)->unrolled <= largest) growth += (*loop)->unrolled - (*loop)->body;
    return growth;
}

void budget_unrolling(Kernel *nam) {
    Candidates loops = {0};
    EACH_FUNCTION(function, nam->module)
        if (!LLVMIsDeclaration(function)) find_candidates(function, &loops);
    size_t largest = LARGEST_UNROLLED;
    if (growth_up_to(loops, largest) <= BUDGET) return;
    while (growth_up_to(loops, largest) > RATION) largest /= 2;
    EACH(loop, loops) {
        if ((*loop)->is_forced || ((*loop)->unrolled && (*loop)->unrolled <= largest)) continue;
        EACH(latch, (*loop)->latches) keep_rolled_for_size(*latch);
    }
}
