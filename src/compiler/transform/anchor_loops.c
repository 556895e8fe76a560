/* LLVM may split a loop with several back edges into nested loops, after which the cells of a tile reach a barrier in
 * different iterations. It leaves a loop whole if the header holds a convergent call, so each loop with a collective
 * gets one that does nothing. */
#include "analysis/graph.h"
#include "ir/build.h"
#include "kernel/kernel.h"

static bool holds_collective(Block block) {
    EACH_INSTRUCTION(instruction, block)
        if (is_collective(instruction)) return true;
    return false;
}

/* Searches the loop of one back edge, backwards from its source. */
static bool loop_has_collective(const FlowGraph *flow, int header, int latch) {
    Map seen = {0};
    NodeList work = {0};
    PUSH(work, latch);
    while (work.count) {
        int node = POP(work);
        if (!set_add(&seen, flow->blocks.at[node])) continue;
        if (holds_collective(flow->blocks.at[node])) return true;
        if (node != header)
            EACH(from, flow->graph.predecessors[node]) PUSH(work, *from);
    }
    return false;
}

static void anchor(Block header) {
    Value first = LLVMGetFirstInstruction(header);
    (LLVMIsAPHINode(first) ? insert_after : insert_before)(first);
    ir_call_to(INTRINSIC_ANCHOR, NO_VALUES);
}

void anchor_collective_loops(Kernel *nam) {
    if (!(nam->flags & NAM_IS_COLLECTIVE)) return;
    FlowGraph flow = flow_graph_of(entry_of(nam));
    DominatorTree tree = find_dominators(&flow.graph, 0);
    for (int header = 0; header < flow.graph.count; header++) {
        bool needs_anchor = false;
        EACH(latch, flow.graph.predecessors[header])
            needs_anchor |= dominates(&tree, header, *latch) && loop_has_collective(&flow, header, *latch);
        if (needs_anchor) anchor(flow.blocks.at[header]);
    }
}
