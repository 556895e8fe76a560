/* The linearisation order, in which the lanes of a gang can run the blocks together: each block comes after its
 * predecessors but for back edges, each loop is in one piece, and all that a block dominates comes right after it. It
 * is a walk of the dominator tree, changed so that what follows a loop hangs from the loop's header. */
#include "cpu/vectorize/shapes.h"

/* The outermost loop that holds the node's immediate dominator and not the node, or NULL. */
static const Loop *loop_left(const LoopForest *loops, int node) {
    const Loop *left = NULL, *at = loops->nodes.at[loops->dominators.parent[node]].loop;
    for (; !loop_contains(at, loops->nodes.at[node].loop); at = at->parent) left = at;
    return left;
}

Block mask_source(const LoopForest *loops, Block block) {
    int node = node_of(&loops->flow, block);
    const Loop *left = loop_left(loops, node);
    return loops->flow.blocks.at[loops->dominators.parent[left ? left->header : node]];
}

/* Whether each loop has one way in and one latch, and every block lies on a path from the entry to the one exit. */
static bool is_regular(const LoopForest *loops) {
    const Graph *g = &loops->flow.graph;
    if (has_dispatchers(loops) || loops->order.count != (size_t)g->count) return false;
    EACH(loop, loops->loops)
        if (g->predecessors[(*loop)->header].count != 2) return false;
    int exit = 0;
    while (exit + 1 < g->count && g->successors[exit].count) exit++;
    Graph reversed = {g->count, g->predecessors, g->successors};
    return !g->successors[exit].count && reverse_postorder(&reversed, exit).count == (size_t)g->count;
}

bool order_blocks(Value function) {
    LoopForest loops = find_loops(function);
    if (!is_regular(&loops)) return false;
    NodeList *children = NEW_ARRAY(NodeList, loops.nodes.count), work = {0};
    for (int follows_loop = 0; follows_loop < 2; follows_loop++) {
        EACH(node, loops.order) {
            const Loop *left = *node ? loop_left(&loops, *node) : NULL;
            if (*node && (left != NULL) == follows_loop)
                PUSH(children[left ? left->header : loops.dominators.parent[*node]], *node);
        }
    }
    PUSH(work, 0);
    for (Block previous = NULL; work.count;) {
        int node = POP(work);
        if (previous) LLVMMoveBasicBlockAfter(loops.flow.blocks.at[node], previous);
        previous = loops.flow.blocks.at[node];
        while (children[node].count) PUSH(work, POP(children[node]));
    }
    return true;
}
