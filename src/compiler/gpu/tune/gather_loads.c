/* Loads move to the start in rounds: first those whose address and condition need no other load, then those
 * that need only the first, and so on. Each runs only if it would have. The arithmetic that it needs moves with it, and
 * a phi becomes a choice by the conditions of its edges. */
#include "gpu/tune/tune.h"

#include "analysis/graph.h"
#include "analysis/speculation.h"
#include "ir/build.h"

enum { MOST_ROUNDS = 3, NEVER = MOST_ROUNDS + 1 };

typedef struct {
    FlowGraph flow;
    int *twin; /* for each node, the first that runs exactly when it does */
    /* For values and blocks, one more than the round after which they are known. */
    Map rounds;
    Map runs; /* for each block, whether it does, once that has been computed at the start */
} Gatherer;

static bool may_leave(const FlowGraph *flow, Block block) {
    Value terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        if (!has_node(flow, LLVMGetSuccessor(terminator, i))) return true;
    return !LLVMGetNumSuccessors(terminator);
}

static int *find_twins(const FlowGraph *flow) {
    const Graph *g = &flow->graph;
    Graph reversed = new_graph(g->count + 1);
    for (int node = 0; node < g->count; node++) {
        EACH(next, g->successors[node]) add_edge(&reversed, *next, node);
        if (may_leave(flow, flow->blocks.at[node])) add_edge(&reversed, g->count, node);
    }
    DominatorTree before = find_dominators(g, 0), after = find_dominators(&reversed, g->count);
    int *twin = NEW_ARRAY(int, g->count);
    NodeList order = reverse_postorder(g, 0);
    EACH(node, order) {
        int parent = before.parent[*node];
        twin[*node] = parent != NO_NODE && dominates(&after, *node, parent) ? twin[parent] : *node;
    }
    return twin;
}

static Block twin_of(const Gatherer *g, Block block) { return g->flow.blocks.at[g->twin[node_of(&g->flow, block)]]; }
static NodeList predecessors(const Gatherer *g, Block block) {
    return g->flow.graph.predecessors[node_of(&g->flow, block)];
}

static size_t round_of(const Gatherer *g, const void *known) {
    size_t noted = map_get(&g->rounds, known).number;
    return noted ? noted - 1 : 0;
}

static size_t round_of_edges(const Gatherer *g, Block to) {
    size_t round = 0;
    NodeList sources = predecessors(g, to);
    EACH(node, sources) {
        Value terminator = LLVMGetBasicBlockTerminator(g->flow.blocks.at[*node]);
        if (!LLVMIsABranchInst(terminator)) return NEVER;
        round = MAX(round, round_of(g, block_of(terminator)));
        if (LLVMIsConditional(terminator)) round = MAX(round, round_of(g, LLVMGetCondition(terminator)));
    }
    return round;
}

static size_t find_round(const Gatherer *g, Value instruction) {
    size_t round = 0;
    for (unsigned i = 0; i < operand_count(instruction); i++) round = MAX(round, round_of(g, operand(instruction, i)));
    if (LLVMIsAPHINode(instruction)) return MAX(round, round_of_edges(g, block_of(instruction)));
    if (is_speculatable(instruction)) return round;
    return has_flag(instruction, MOVABLE) ? MIN(NEVER, MAX(round, round_of(g, block_of(instruction))) + 1) : NEVER;
}

static void find_rounds(Gatherer *g, NodeList order) {
    EACH(node, order) {
        Block block = g->flow.blocks.at[*node], twin = twin_of(g, block);
        size_t round = twin == block ? round_of_edges(g, block) : round_of(g, twin);
        map_at(&g->rounds, block)->number = round + 1;
        EACH_INSTRUCTION(instruction, block) {
            round = LLVMIsATerminatorInst(instruction) ? NEVER : find_round(g, instruction);
            map_at(&g->rounds, instruction)->number = round + 1;
        }
    }
}

static Value bring(Gatherer *g, Value value);
static Value whether_runs(Gatherer *g, Block block);

/* A choice, since the condition of a branch that does not run may be poison. */
static Value whether_taken(Gatherer *g, Block from, Block to) {
    Value branch = LLVMGetBasicBlockTerminator(from), runs = whether_runs(g, from);
    if (!LLVMIsConditional(branch) || LLVMGetSuccessor(branch, 0) == LLVMGetSuccessor(branch, 1)) return runs;
    Value condition = bring(g, LLVMGetCondition(branch));
    return ir_select(runs, LLVMGetSuccessor(branch, 0) == to ? condition : ir_not(condition), ir_int(i1, 0));
}

static Value whether_runs(Gatherer *g, Block block) {
    block = twin_of(g, block);
    Value runs = map_get(&g->runs, block).pointer;
    if (runs) return runs;
    NodeList sources = predecessors(g, block);
    runs = ir_int(i1, !sources.count);
    EACH(node, sources) runs = ir_or(whether_taken(g, g->flow.blocks.at[*node], block), runs);
    return map_at(&g->runs, block)->pointer = runs;
}

/* Computes a value at the insertion point, unless it is there already, and returns what now stands for it. */
static Value bring(Gatherer *g, Value value) {
    if (!LLVMIsAInstruction(value) || !has_node(&g->flow, block_of(value))) return value;
    if (LLVMIsAPHINode(value)) {
        Value choice = bring(g, operand(value, 0));
        for (unsigned i = 1; i < operand_count(value); i++) {
            Value taken = whether_taken(g, LLVMGetIncomingBlock(value, i), block_of(value));
            choice = ir_select(taken, bring(g, operand(value, i)), choice);
        }
        LLVMReplaceAllUsesWith(value, choice);
        return choice;
    }
    for (unsigned i = 0; i < operand_count(value); i++) bring(g, operand(value, i));
    ir_move(value);
    return value;
}

static void move_loads(Gatherer *g, Block from, ValueList loads, Block body) {
    EACH(load, loads) bring(g, address_of(*load));
    Value runs = whether_runs(g, from);
    Block test = current_block(), guarded = block_before(body), join = block_before(body);
    ir_branch(runs, guarded, join);
    EACH(load, loads) {
        insert_at_end(join);
        Value result = ir_phi(type_of(*load));
        LLVMReplaceAllUsesWith(*load, result);
        add_incoming(result, *load, guarded);
        add_incoming(result, LLVMConstNull(type_of(*load)), test);
        insert_at_end(guarded);
        bring(g, *load);
    }
    ir_jump(join);
    insert_at_end(join);
}

Block gather_loads(FlowGraph region) {
    Gatherer g = {region, .twin = find_twins(&region)};
    NodeList order = reverse_postorder(&g.flow.graph, 0);
    find_rounds(&g, order);

    Block body = g.flow.blocks.at[0], start = block_before(body);
    insert_at_end(start);
    for (size_t round = 1; round <= MOST_ROUNDS; round++) {
        EACH(node, order) {
            ValueList loads = {0};
            EACH_INSTRUCTION(load, g.flow.blocks.at[*node])
                if (has_flag(load, MOVABLE) && round_of(&g, load) == round) PUSH(loads, load);
            if (loads.count) move_loads(&g, g.flow.blocks.at[*node], loads, body);
        }
    }
    ir_jump(body);
    return start;
}
