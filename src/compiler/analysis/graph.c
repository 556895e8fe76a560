/* Depth-first searches, and what follows from them. */
#include "analysis/graph.h"

Graph new_graph(int count) { return (Graph){count, NEW_ARRAY(NodeList, count), NEW_ARRAY(NodeList, count)}; }

void add_edge(Graph *g, int from, int to) {
    PUSH(g->successors[from], to);
    PUSH(g->predecessors[to], from);
}

bool list_has(NodeList list, int node) {
    EACH(member, list)
        if (*member == node) return true;
    return false;
}

/* Appends, in postorder, the nodes that `root` reaches and `seen` lacks. Iterative, since graphs can be deep. */
static void depth_first(const NodeList *edges, int root, bool *seen, NodeList *order) {
    typedef struct {
        int node;
        size_t edges_left;
    } Frame;
    if (seen[root]) return;
    seen[root] = true;
    LIST(Frame) path = {0};
    PUSH(path, (Frame){root, edges[root].count});
    while (path.count) {
        Frame *top = &path.at[path.count - 1];
        if (!top->edges_left) {
            PUSH(*order, POP(path).node);
            continue;
        }
        int next = edges[top->node].at[--top->edges_left];
        if (seen[next]) continue;
        seen[next] = true;
        PUSH(path, (Frame){next, edges[next].count});
    }
}

NodeList reverse_postorder(const Graph *g, int root) {
    NodeList postorder = {0}, order = {0};
    depth_first(g->successors, root, NEW_ARRAY(bool, g->count), &postorder);
    while (postorder.count) PUSH(order, POP(postorder));
    return order;
}

/* Marks the nodes that one search for a common dominator has passed. */
typedef struct {
    size_t *marks, current;
} Trail;

/* `a` dominates all the marked nodes, so no node is passed twice, however many predecessors a join has. */
static int common_dominator(const DominatorTree *tree, Trail *trail, int a, int b) {
    while (a != b && trail->marks[b] != trail->current) {
        int *later = tree->rank[a] > tree->rank[b] ? &a : &b;
        trail->marks[*later] = trail->current;
        *later = tree->parent[*later];
    }
    return a;
}

/* Cooper, Harvey and Kennedy's iteration. */
DominatorTree find_dominators(const Graph *g, int root) {
    DominatorTree tree = {NEW_ARRAY(int, g->count), NEW_ARRAY(int, g->count)};
    NodeList order = reverse_postorder(g, root);
    for (int i = 0; i < g->count; i++) tree.parent[i] = tree.rank[i] = NO_NODE;
    for (size_t i = 0; i < order.count; i++) tree.rank[order.at[i]] = (int)i;
    Trail trail = {NEW_ARRAY(size_t, g->count), 0};
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 1; i < order.count; i++) {
            int node = order.at[i], parent = NO_NODE;
            trail.current++;
            EACH(from, g->predecessors[node])
                if (*from == root || tree.parent[*from] != NO_NODE)
                    parent = parent == NO_NODE ? *from : common_dominator(&tree, &trail, parent, *from);
            changed |= parent != tree.parent[node];
            tree.parent[node] = parent;
        }
    }
    return tree;
}

DominatorTree find_post_dominators(const Graph *g, NodeList exits) {
    Graph reversed = new_graph(g->count + 1);
    for (int node = 0; node < g->count; node++)
        EACH(next, g->successors[node]) add_edge(&reversed, *next, node);
    EACH(exit, exits) add_edge(&reversed, g->count, *exit);
    return find_dominators(&reversed, g->count);
}

bool dominates(const DominatorTree *tree, int above, int below) {
    while (below != NO_NODE && tree->rank[below] > tree->rank[above]) below = tree->parent[below];
    return below == above;
}

/* Kosaraju's two searches. */
NodeGroups find_components(const Graph *g) {
    NodeList order = {0};
    bool *seen = NEW_ARRAY(bool, g->count), *assigned = NEW_ARRAY(bool, g->count);
    for (int node = 0; node < g->count; node++) depth_first(g->predecessors, node, seen, &order);
    NodeGroups components = {0};
    while (order.count) {
        NodeList component = {0};
        depth_first(g->successors, POP(order), assigned, &component);
        if (component.count) PUSH(components, component);
    }
    return components;
}

bool is_cycle(const Graph *g, NodeList component) {
    return component.count > 1 || list_has(g->successors[component.at[0]], component.at[0]);
}

FlowGraph flow_graph_among(BlockList blocks) {
    FlowGraph flow = {.graph = new_graph((int)blocks.count), .blocks = blocks};
    for (size_t i = 0; i < blocks.count; i++) map_at(&flow.nodes, blocks.at[i])->number = i;
    for (int from = 0; from < (int)flow.blocks.count; from++) {
        Value branch = LLVMGetBasicBlockTerminator(flow.blocks.at[from]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
            if (!has_node(&flow, LLVMGetSuccessor(branch, i))) continue;
            int to = node_of(&flow, LLVMGetSuccessor(branch, i));
            NodeList known = flow.graph.predecessors[to];
            if (!known.count || known.at[known.count - 1] != from) add_edge(&flow.graph, from, to);
        }
    }
    return flow;
}

Map blocks_after(BlockList starts, Block avoided) {
    Map seen = {0};
    BlockList work = {0};
    EACH(start, starts) PUSH(work, *start);
    while (work.count) {
        Value end = LLVMGetBasicBlockTerminator(POP(work));
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            Block next = LLVMGetSuccessor(end, i);
            if (next != avoided && set_add(&seen, next)) PUSH(work, next);
        }
    }
    return seen;
}

bool has_cycle(Value function) {
    FlowGraph flow = flow_graph_of(function);
    NodeGroups components = find_components(&flow.graph);
    EACH(component, components)
        if (is_cycle(&flow.graph, *component)) return true;
    return false;
}

FlowGraph flow_graph_of(Value function) {
    BlockList blocks = {0};
    EACH_BLOCK(block, function) PUSH(blocks, block);
    return flow_graph_among(blocks);
}

bool has_loop(Module module) {
    EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function) && has_cycle(function)) return true;
    return false;
}
