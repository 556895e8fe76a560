/* Latch unification. LLVM turns a loop with several back edges into nested loops. On a GPU, cells that leave the inner
 * one then idle until the last has left it, where they could have gone on together. So all paths meet at one latch,
 * which a marker keeps LLVM from dissolving:
 *
 *     while (a) { if (b) continue; c; }   =>   while (a) { if (!b) c; nam.join(); }
 *
 * A loop with a short cut is left alone. There it pays that cells repeat the short cut until all need the long way. */
#include "analysis/loops.h"
#include "analysis/speculation.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

static const double LEAST_SHARE = 0.4;

/* LLVM would remove a block that only has phis, and give its predecessors back edges of their own. */
static bool only_joins(const LoopForest *forest, Block latch) {
    Value first = LLVMGetFirstInstruction(latch);
    while (LLVMIsAPHINode(first)) first = LLVMGetNextInstruction(first);
    const Graph *g = &forest->flow.graph;
    NodeList sources = g->predecessors[node_of(&forest->flow, latch)];
    if (!LLVMIsABranchInst(first) || LLVMIsConditional(first)) return false;
    if (sources.count != 1) return true;
    return forest->flow.blocks.at[sources.at[0]] != latch && only_joins(forest, forest->flow.blocks.at[sources.at[0]]);
}

/* The cost of the cheapest path through an iteration, as a share of the dearest that is likely. */
static double cheapest_share(const LoopForest *forest, const Loop *loop) {
    enum { INNER_TRIPS = 4 };
    double *least = NEW_ARRAY(double, forest->nodes.count), *most = NEW_ARRAY(double, forest->nodes.count);
    double cheapest = 0, dearest = 1;
    least[loop->header] = 1;
    EACH(block, loop->blocks) {
        int node = node_of(&forest->flow, *block);
        double cost = 0;
        EACH_INSTRUCTION(instruction, *block)
            cost += cost_of(instruction) * (loop_at(forest, *block) == loop ? 1 : INNER_TRIPS);
        EACH(edge, forest->nodes.at[node].edges) {
            if (!least[node] || is_unlikely_edge(edge->from, edge->to)) continue;
            double *low = edge->target == loop->header ? &cheapest : &least[edge->target];
            double *high = edge->target == loop->header ? &dearest : &most[edge->target];
            *low = *low ? MIN(*low, least[node] + cost) : least[node] + cost;
            *high = MAX(*high, most[node] + cost);
        }
    }
    return cheapest / dearest;
}

/* Returns the markers that it has put before the loops' terminators: of their headers, or else of their latches. */
static ValueList mark_loops(Module module, bool at_headers) {
    ValueList markers = {0};
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function) || is_library(function)) continue;
        LoopForest forest = find_loops(function);
        EACH(loop, forest.loops) {
            bool has_several = (*loop)->latches.count > 1;
            if (has_dispatchers(&forest) || has_several != at_headers) continue;
            if (!at_headers && !only_joins(&forest, latch_of(*loop))) continue;
            if (cheapest_share(&forest, *loop) < LEAST_SHARE) continue;
            insert_before(LLVMGetBasicBlockTerminator(at_headers ? header_of(*loop) : latch_of(*loop)));
            PUSH(markers, ir_call_to(INTRINSIC_JOIN, NO_VALUES));
        }
    }
    return markers;
}

void unify_latches(Kernel *nam) {
    /* loop-simplify adds a common latch to a loop that holds a convergent call, and splits any other. */
    ValueList temporary = mark_loops(nam->module, true);
    if (temporary.count) run_llvm(nam->module, "function(loop-simplify)");
    erase_calls_to(nam->module, INTRINSIC_JOIN);
    mark_loops(nam->module, false);
}
