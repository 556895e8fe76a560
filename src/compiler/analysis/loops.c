#include "analysis/loops.h"

typedef struct {
    loop_forest forest;
    dominator_tree dominators; /* of the blocks, before any dispatcher */
    LIST(int) local;           /* each node's index in the region being searched, or NO_NODE */
} loop_finder;

bool loop_contains(const loop *outer, const loop *inner) {
    while (inner && inner != outer) inner = inner->parent;
    return inner == outer;
}

static flow_node *node_at(const loop_finder *f, int node) { return &f->forest.nodes.at[node]; }

/* The edges within a region, but for those back to its header. */
static graph subgraph(loop_finder *f, node_list region, const loop *around) {
    graph g = new_graph((int)region.count);
    for (int i = 0; i < g.count; i++) f->local.at[region.at[i]] = i;
    for (int i = 0; i < g.count; i++)
        EACH(edge, node_at(f, region.at[i])->edges)
            if (f->local.at[edge->target] != NO_NODE && !(around && edge->target == around->header))
                add_edge(&g, i, f->local.at[edge->target]);
    EACH(node, region) f->local.at[*node] = NO_NODE;
    return g;
}

/* An entry's own back edges stay, so that a loop which it heads remains a loop. */
static void redirect_edges(loop_finder *f, int from, int entry, int dispatcher) {
    if (node_at(f, from)->block && dominates(&f->dominators, entry, from)) return;
    EACH(edge, node_at(f, from)->edges)
        if (edge->target == entry) *edge = (flow_edge){dispatcher, edge->from, edge->to, entry};
}

/* Returns the header of a cycle, given as indices into the region. */
static int single_entry(loop_finder *f, node_list region, const graph *g, node_list cycle, const loop *inner) {
    node_list entries = {0};
    EACH(member, cycle) {
        bool is_entry = false;
        EACH(from, g->predecessors[*member]) is_entry |= node_at(f, region.at[*from])->loop != inner;
        if (is_entry) PUSH(entries, *member);
    }
    if (entries.count == 1) return region.at[entries.at[0]];

    int dispatcher = (int)f->forest.nodes.count;
    flow_node node = {0};
    EACH(entry, entries) {
        PUSH(node.edges, (flow_edge){region.at[*entry], NULL, NULL, NO_NODE});
        EACH(from, g->predecessors[*entry]) redirect_edges(f, region.at[*from], region.at[*entry], dispatcher);
    }
    PUSH(f->forest.nodes, node);
    PUSH(f->local, NO_NODE);
    return dispatcher;
}

static void find_loops_in(loop_finder *f, node_list region, loop *around) {
    graph g = subgraph(f, region, around);
    node_groups components = find_components(&g);
    EACH(cycle, components) {
        if (!is_cycle(&g, *cycle)) continue;
        loop *inner = NEW(loop);
        node_list body = {0};
        EACH(member, *cycle) PUSH(body, region.at[*member]);
        EACH(node, body) node_at(f, *node)->loop = inner;
        *inner = (loop){single_entry(f, region, &g, *cycle, inner), around};
        if (!node_at(f, inner->header)->block) PUSH(body, inner->header);
        node_at(f, inner->header)->loop = inner;
        find_loops_in(f, body, inner);
    }
}

static node_list order_nodes(const loop_forest *forest) {
    graph g = new_graph((int)forest->nodes.count);
    for (int from = 0; from < g.count; from++)
        EACH(edge, forest->nodes.at[from].edges) add_edge(&g, from, edge->target);
    return reverse_postorder(&g, 0);
}

loop_forest find_loops(Value function) {
    flow_graph flow = flow_graph_of(function);
    loop_finder f = {.dominators = find_dominators(&flow.graph, 0)};
    for (int from = 0; from < flow.graph.count; from++) {
        flow_node node = {.block = flow.blocks.at[from]};
        EACH(to, flow.graph.successors[from])
            PUSH(node.edges, (flow_edge){*to, node.block, flow.blocks.at[*to], NO_NODE});
        PUSH(f.forest.nodes, node);
        PUSH(f.local, NO_NODE);
    }
    find_loops_in(&f, reverse_postorder(&flow.graph, 0), NULL);
    f.forest.order = order_nodes(&f.forest);
    return f.forest;
}
