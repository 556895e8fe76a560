/* The order is a walk of the dominator tree, changed so that what follows a loop hangs from the loop's header. */
#include "cpu/vector/outline.h"

#include "analysis/loops.h"

typedef struct {
    flow_graph flow;
    loop_forest forest;
    dominator_tree above, below;
    node_list *children;
    int *source, *place;
} walk;

static const loop *loop_of(const walk *w, int node) { return w->forest.nodes.at[node].loop; }

/* The outermost loop that holds the node's dominator and not the node, or NULL. */
static const loop *loop_left(const walk *w, int node) {
    const loop *left = NULL;
    for (const loop *at = loop_of(w, w->above.parent[node]); !loop_contains(at, loop_of(w, node)); at = at->parent)
        left = at;
    return left;
}

static void hang_nodes(walk *w) {
    for (int follows_loop = 0; follows_loop < 2; follows_loop++) {
        EACH(node, w->forest.order) {
            if (*node == 0) continue;
            const loop *left = loop_left(w, *node);
            if ((left != NULL) != follows_loop) continue;
            PUSH(w->children[left ? left->header : w->above.parent[*node]], *node);
            w->source[*node] = w->above.parent[left ? left->header : *node];
        }
    }
}

static node_list walk_in_order(walk *w) {
    node_list order = {0}, work = {0};
    PUSH(work, 0);
    while (work.count) {
        int node = POP(work);
        w->place[node] = (int)order.count;
        PUSH(order, node);
        while (w->children[node].count) PUSH(work, POP(w->children[node]));
    }
    return order;
}

static dominator_tree find_post_dominators(const flow_graph *flow) {
    graph reversed = {flow->graph.count, flow->graph.predecessors, flow->graph.successors};
    int exit = 0;
    while (exit + 1 < reversed.count && flow->graph.successors[exit].count) exit++;
    return find_dominators(&reversed, exit);
}

static int header_place(const walk *w, const loop *of) { return of ? w->place[of->header] : NO_NODE; }

static outline_block describe(const walk *w, int node) {
    const loop *around = loop_of(w, node);
    int sink = w->below.parent[node];
    outline_block block = {.block = w->flow.blocks.at[node],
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

static bool is_regular(const walk *w) {
    int ends = 0;
    for (int node = 0; node < w->flow.graph.count; node++) {
        bool is_header = loop_of(w, node) && loop_of(w, node)->header == node;
        if (is_header && w->flow.graph.predecessors[node].count != 2) return false;
        if (w->below.parent[node] == NO_NODE && (w->flow.graph.successors[node].count || ++ends > 1)) return false;
    }
    return true;
}

bool find_outline(Value function, outline *result) {
    walk w = {.flow = flow_graph_of(function)};
    if (is_irreducible(&w.flow)) return false;
    int count = w.flow.graph.count;
    w.forest = find_loops(function);
    w.above = find_dominators(&w.flow.graph, 0);
    w.below = find_post_dominators(&w.flow);
    if (!is_regular(&w)) return false;
    w.children = NEW_ARRAY(node_list, count);
    w.source = NEW_ARRAY(int, count);
    w.place = NEW_ARRAY(int, count);
    hang_nodes(&w);
    node_list order = walk_in_order(&w);

    *result = (outline){function, NEW_ARRAY(outline_block, count), (int)order.count, {0}};
    for (int place = 0; place < result->count; place++) {
        result->at[place] = describe(&w, order.at[place]);
        map_at(&result->places, result->at[place].block)->number = (size_t)place;
    }
    return true;
}

node_list loop_exits(const outline *blocks, int header) {
    node_list exits = {0};
    for (int place = header; place <= blocks->at[header].latch; place++)
        EACH(to, blocks->at[place].successors)
            if (!is_in_loop(blocks, *to, header) && !list_has(exits, *to)) PUSH(exits, *to);
    return exits;
}
