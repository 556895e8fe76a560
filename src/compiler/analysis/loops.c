/* Finds a function's loops; see loops.h. Loops are strongly connected components, and their inner loops are the
 * components that remain without the edges back to the header (Steensgaard's loop nesting forest). */
#include "analysis/loops.h"

typedef struct {
    LoopForest forest;
    LIST(int) local; /* each node's index in the region being searched, or NO_NODE */
} LoopFinder;

bool loop_contains(const Loop *outer, const Loop *inner) {
    while (inner && inner != outer) inner = inner->parent;
    return inner == outer;
}

static FlowNode *node_at(const LoopFinder *f, int node) { return &f->forest.nodes.at[node]; }

/* The edges within a region, but for those back to its header. */
static Graph subgraph(LoopFinder *f, NodeList region, const Loop *around) {
    Graph g = new_graph((int)region.count);
    for (int i = 0; i < g.count; i++) f->local.at[region.at[i]] = i;
    for (int i = 0; i < g.count; i++)
        EACH(edge, node_at(f, region.at[i])->edges)
            if (f->local.at[edge->target] != NO_NODE && !(around && edge->target == around->header))
                add_edge(&g, i, f->local.at[edge->target]);
    EACH(node, region) f->local.at[*node] = NO_NODE;
    return g;
}

/* An entry's own back edges stay, so that a loop which it heads remains a loop. */
static void redirect_edges(LoopFinder *f, int from, int entry, int dispatcher) {
    if (node_at(f, from)->block && dominates(&f->forest.dominators, entry, from)) return;
    EACH(edge, node_at(f, from)->edges)
        if (edge->target == entry) *edge = (FlowEdge){dispatcher, edge->from, edge->to, entry};
}

/* Returns the header of a cycle, given as indices into the region. */
static int single_entry(LoopFinder *f, NodeList region, const Graph *g, NodeList cycle, const Loop *inner) {
    NodeList entries = {0};
    EACH(member, cycle) {
        bool is_entry = false;
        EACH(from, g->predecessors[*member]) is_entry |= node_at(f, region.at[*from])->loop != inner;
        if (is_entry) PUSH(entries, *member);
    }
    if (entries.count == 1) return region.at[entries.at[0]];

    int dispatcher = (int)f->forest.nodes.count;
    FlowNode node = {0};
    EACH(entry, entries) {
        PUSH(node.edges, (FlowEdge){region.at[*entry], NULL, NULL, NO_NODE});
        EACH(from, g->predecessors[*entry]) redirect_edges(f, region.at[*from], region.at[*entry], dispatcher);
    }
    PUSH(f->forest.nodes, node);
    PUSH(f->local, NO_NODE);
    return dispatcher;
}

static void find_loops_in(LoopFinder *f, NodeList region, Loop *around) {
    Graph g = subgraph(f, region, around);
    NodeGroups components = find_components(&g);
    EACH(cycle, components) {
        if (!is_cycle(&g, *cycle)) continue;
        Loop *inner = NEW(Loop);
        NodeList body = {0};
        EACH(member, *cycle) PUSH(body, region.at[*member]);
        EACH(node, body) node_at(f, *node)->loop = inner;
        *inner = (Loop){single_entry(f, region, &g, *cycle, inner), .parent = around};
        if (around) around->has_inner_loop = true;
        if (!node_at(f, inner->header)->block) PUSH(body, inner->header);
        node_at(f, inner->header)->loop = inner;
        find_loops_in(f, body, inner);
    }
}

static NodeList order_nodes(const LoopForest *forest) {
    Graph g = new_graph((int)forest->nodes.count);
    for (int from = 0; from < g.count; from++)
        EACH(edge, forest->nodes.at[from].edges) add_edge(&g, from, edge->target);
    return reverse_postorder(&g, 0);
}

static void add_to_loops(const FlowNode *node) {
    for (Loop *loop = node->loop; loop; loop = loop->parent) {
        PUSH(loop->blocks, node->block);
        set_add(&loop->members, node->block);
        EACH(edge, node->edges)
            if (edge->target == loop->header) PUSH(loop->latches, node->block);
    }
}

static void find_unconditional_blocks(const LoopForest *forest, Loop *loop) {
    if (loop->latches.count != 1 || !forest->nodes.at[loop->header].block) return;
    const int *dominator = forest->dominators.parent;
    for (int node = node_of(&forest->flow, latch_of(loop)); node != dominator[loop->header]; node = dominator[node])
        set_add(&loop->unconditional, forest->nodes.at[node].block);
}

LoopForest find_loops(Value function) {
    FlowGraph flow = flow_graph_of(function);
    LoopFinder f = {.forest = {flow, .dominators = find_dominators(&flow.graph, 0)}};
    for (int from = 0; from < flow.graph.count; from++) {
        FlowNode node = {.block = flow.blocks.at[from]};
        EACH(to, flow.graph.successors[from])
            PUSH(node.edges, (FlowEdge){*to, node.block, flow.blocks.at[*to], NO_NODE});
        PUSH(f.forest.nodes, node);
        PUSH(f.local, NO_NODE);
    }
    find_loops_in(&f, reverse_postorder(&flow.graph, 0), NULL);
    f.forest.order = order_nodes(&f.forest);
    EACH(node, f.forest.order)
        if (node_at(&f, *node)->block) add_to_loops(node_at(&f, *node));
    EACH(node, f.forest.order) {
        Loop *loop = node_at(&f, *node)->loop;
        if (!loop || loop->header != *node) continue;
        find_unconditional_blocks(&f.forest, loop);
        PUSH(f.forest.loops, loop);
    }
    return f.forest;
}

ValueList loop_instructions(const Loop *loop) {
    ValueList all = {0};
    EACH(block, loop->blocks)
        EACH_INSTRUCTION(instruction, *block) PUSH(all, instruction);
    return all;
}

bool any_in_loop(const Loop *loop, bool (*test)(Value instruction)) {
    EACH(block, loop->blocks)
        EACH_INSTRUCTION(instruction, *block)
            if (test(instruction)) return true;
    return false;
}

Block exit_from(const Loop *loop, Block block) {
    Value terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        if (!is_in_loop(loop, LLVMGetSuccessor(terminator, i))) return LLVMGetSuccessor(terminator, i);
    return NULL;
}

Induction induction_of(const Loop *loop, Value value) {
    Value next = is_header_phi(loop, value) ? next_value(loop, value) : value;
    bool is_address = opcode_of(next) == LLVMGetElementPtr && operand_count(next) == 2;
    for (unsigned side = 0; side < 2 && (is_address || opcode_of(next) == LLVMAdd); side++) {
        Value phi = operand(next, side), step = operand(next, !side);
        if (!is_header_phi(loop, phi) || next_value(loop, phi) != next || varies_in(loop, step)) continue;
        if (value == phi || value == next)
            return (Induction){phi, step, is_address ? size_of(LLVMGetGEPSourceElementType(next)) : 1};
    }
    return (Induction){0};
}
