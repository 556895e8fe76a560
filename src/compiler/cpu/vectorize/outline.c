/* The order is a walk of the dominator tree, changed so that what follows a loop hangs from the loop's header. */
#include "cpu/vectorize/outline.h"

#define is_in_loop in_loop_
#include "analysis/loops.h"
#undef is_in_loop

typedef struct {
    FlowGraph flow;
    LoopForest forest;
    DominatorTree above, below;
    NodeList *children;
    int *source, *place;
} Walk;

static const Loop *loop_of(const Walk *w, int node) { return w->forest.nodes.at[node].loop; }

/* The outermost loop that holds the node's dominator and not the node, or NULL. */
static const Loop *loop_left(const Walk *w, int node) {
    const Loop *left = NULL;
    for (const Loop *at = loop_of(w, w->above.parent[node]); !loop_contains(at, loop_of(w, node)); at = at->parent)
        left = at;
    return left;
}

static void hang_nodes(Walk *w) {
    for (int follows_loop = 0; follows_loop < 2; follows_loop++) {
        EACH(node, w->forest.order) {
            if (*node == 0) continue;
            const Loop *left = loop_left(w, *node);
            if ((left != NULL) != follows_loop) continue;
            PUSH(w->children[left ? left->header : w->above.parent[*node]], *node);
            w->source[*node] = w->above.parent[left ? left->header : *node];
        }
    }
}

static NodeList walk_in_order(Walk *w) {
    NodeList order = {0}, work = {0};
    PUSH(work, 0);
    while (work.count) {
        int node = POP(work);
        w->place[node] = (int)order.count;
        PUSH(order, node);
        while (w->children[node].count) PUSH(work, POP(w->children[node]));
    }
    return order;
}

static DominatorTree post_dominators_of(const FlowGraph *flow) {
    Graph reversed = {flow->graph.count, flow->graph.predecessors, flow->graph.successors};
    int exit = 0;
    while (exit + 1 < reversed.count && flow->graph.successors[exit].count) exit++;
    return find_dominators(&reversed, exit);
}

static int header_place(const Walk *w, const Loop *of) { return of ? w->place[of->header] : NO_NODE; }

static OutlineBlock describe(const Walk *w, int node) {
    const Loop *around = loop_of(w, node);
    int sink = w->below.parent[node];
    OutlineBlock block = {.block = w->flow.blocks.at[node],
                          .source = node ? w->place[w->source[node]] : NO_NODE,
                          .sink = sink == NO_NODE ? NO_NODE : w->place[sink],
                          .loop = header_place(w, around),
                          .outer = header_place(w, around ? around->parent : NULL),
                          .latch = NO_NODE};
    EACH(to, w->flow.graph.successors[node]) PUSH(block.successors, w->place[*to]);
    EACH(from, w->flow.graph.predecessors[node])
        if (w->place[*from] >= w->place[node]) block.latch = w->place[*from];
    return block;
}

static bool is_regular(const Walk *w) {
    int ends = 0;
    for (int node = 0; node < w->flow.graph.count; node++) {
        bool is_header = loop_of(w, node) && loop_of(w, node)->header == node;
        if (is_header && w->flow.graph.predecessors[node].count != 2) return false;
        if (w->below.parent[node] == NO_NODE && (w->flow.graph.successors[node].count || ++ends > 1)) return false;
    }
    return true;
}

bool find_outline(Value function, Outline *result) {
    Walk w = {.flow = flow_graph_of(function)};
    if (is_irreducible(&w.flow)) return false;
    int count = w.flow.graph.count;
    w.forest = find_loops(function);
    w.above = find_dominators(&w.flow.graph, 0);
    w.below = post_dominators_of(&w.flow);
    if (!is_regular(&w)) return false;
    w.children = NEW_ARRAY(NodeList, count);
    w.source = NEW_ARRAY(int, count);
    w.place = NEW_ARRAY(int, count);
    hang_nodes(&w);
    NodeList order = walk_in_order(&w);

    *result = (Outline){function, NEW_ARRAY(OutlineBlock, count), (int)order.count, {0}};
    for (int place = 0; place < result->count; place++) {
        result->at[place] = describe(&w, order.at[place]);
        map_at(&result->places, result->at[place].block)->number = (size_t)place;
    }
    return true;
}

NodeList loop_exits(const Outline *blocks, int header) {
    NodeList exits = {0};
    for (int place = header; place <= blocks->at[header].latch; place++)
        EACH(to, blocks->at[place].successors)
            if (!is_in_loop(blocks, *to, header) && !list_has(exits, *to)) PUSH(exits, *to);
    return exits;
}
