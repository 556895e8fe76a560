/* Loads move in rounds: first those whose address and condition need no other load, then those that need only the first
 * round's, and so on. The arithmetic that a load needs moves with it, and a phi on the way becomes a select. */
#include "gpu/tune/hoist_loads.h"

#include "analysis/speculation.h"
#include "ir/build.h"

enum { MOST_ROUNDS = 3, NEVER = MOST_ROUNDS + 1 };

typedef struct {
    FlowGraph flow;
    int *leader; /* for each node, the first that is control equivalent to it: that runs exactly when it does */
    Map rounds;  /* for values and blocks, one more than the round after which they are known */
    Map runs;    /* for each block, an i1 that says whether it runs, once that has been computed */
} Hoister;

static bool may_leave(const FlowGraph *flow, Block block) {
    Value terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        if (!has_node(flow, LLVMGetSuccessor(terminator, i))) return true;
    return !LLVMGetNumSuccessors(terminator);
}

static int *find_leaders(const FlowGraph *flow) {
    const Graph *g = &flow->graph;
    NodeList exits = {0};
    for (int node = 0; node < g->count; node++)
        if (may_leave(flow, flow->blocks.at[node])) PUSH(exits, node);
    DominatorTree before = find_dominators(g, 0), after = find_post_dominators(g, exits);
    int *leader = NEW_ARRAY(int, g->count);
    NodeList order = reverse_postorder(g, 0);
    EACH(node, order) {
        int parent = before.parent[*node];
        leader[*node] = parent != NO_NODE && dominates(&after, *node, parent) ? leader[parent] : *node;
    }
    return leader;
}

static Block leader_of(const Hoister *h, Block block) { return h->flow.blocks.at[h->leader[node_of(&h->flow, block)]]; }
static NodeList predecessors(const Hoister *h, Block block) {
    return h->flow.graph.predecessors[node_of(&h->flow, block)];
}

static size_t round_of(const Hoister *h, const void *known) {
    size_t noted = map_get(&h->rounds, known).number;
    return noted ? noted - 1 : 0;
}

static size_t round_of_edges(const Hoister *h, Block to) {
    size_t round = 0;
    NodeList sources = predecessors(h, to);
    EACH(node, sources) {
        Value terminator = LLVMGetBasicBlockTerminator(h->flow.blocks.at[*node]);
        if (!LLVMIsABranchInst(terminator)) return NEVER;
        round = MAX(round, round_of(h, block_of(terminator)));
        if (LLVMIsConditional(terminator)) round = MAX(round, round_of(h, LLVMGetCondition(terminator)));
    }
    return round;
}

static size_t find_round(const Hoister *h, Value instruction) {
    size_t round = 0;
    for (unsigned i = 0; i < operand_count(instruction); i++) round = MAX(round, round_of(h, operand(instruction, i)));
    if (LLVMIsAPHINode(instruction)) return MAX(round, round_of_edges(h, block_of(instruction)));
    if (is_speculatable(instruction)) return round;
    return has_flag(instruction, HOISTABLE) ? MIN(NEVER, MAX(round, round_of(h, block_of(instruction))) + 1) : NEVER;
}

static void find_rounds(Hoister *h, NodeList order) {
    EACH(node, order) {
        Block block = h->flow.blocks.at[*node], leader = leader_of(h, block);
        size_t round = leader == block ? round_of_edges(h, block) : round_of(h, leader);
        map_at(&h->rounds, block)->number = round + 1;
        EACH_INSTRUCTION(instruction, block) {
            round = LLVMIsATerminatorInst(instruction) ? NEVER : find_round(h, instruction);
            map_at(&h->rounds, instruction)->number = round + 1;
        }
    }
}

static Value hoist(Hoister *h, Value value);
static Value whether_runs(Hoister *h, Block block);

/* A select, since the condition of a branch that does not run may be poison. */
static Value whether_taken(Hoister *h, Block from, Block to) {
    Value branch = LLVMGetBasicBlockTerminator(from), runs = whether_runs(h, from);
    if (!LLVMIsConditional(branch) || LLVMGetSuccessor(branch, 0) == LLVMGetSuccessor(branch, 1)) return runs;
    Value condition = hoist(h, LLVMGetCondition(branch));
    return ir_select(runs, LLVMGetSuccessor(branch, 0) == to ? condition : ir_not(condition), ir_int(i1, 0));
}

static Value whether_runs(Hoister *h, Block block) {
    block = leader_of(h, block);
    Value runs = map_get(&h->runs, block).pointer;
    if (runs) return runs;
    NodeList sources = predecessors(h, block);
    runs = ir_int(i1, !sources.count);
    EACH(node, sources) runs = ir_or(whether_taken(h, h->flow.blocks.at[*node], block), runs);
    return map_at(&h->runs, block)->pointer = runs;
}

/* Computes a value at the insertion point, unless it is there already, and returns what now stands for it. */
static Value hoist(Hoister *h, Value value) {
    if (!LLVMIsAInstruction(value) || !has_node(&h->flow, block_of(value))) return value;
    if (LLVMIsAPHINode(value)) {
        Value choice = hoist(h, operand(value, 0));
        for (unsigned i = 1; i < operand_count(value); i++) {
            Value taken = whether_taken(h, LLVMGetIncomingBlock(value, i), block_of(value));
            choice = ir_select(taken, hoist(h, operand(value, i)), choice);
        }
        LLVMReplaceAllUsesWith(value, choice);
        return choice;
    }
    for (unsigned i = 0; i < operand_count(value); i++) hoist(h, operand(value, i));
    ir_move(value);
    return value;
}

static void move_loads(Hoister *h, Block from, ValueList loads, Block body) {
    EACH(load, loads) hoist(h, address_of(*load));
    Value runs = whether_runs(h, from);
    Block test = current_block(), guarded = block_before(body), join = block_before(body);
    ir_branch(runs, guarded, join);
    EACH(load, loads) {
        insert_at_end(join);
        Value result = ir_phi(type_of(*load));
        LLVMReplaceAllUsesWith(*load, result);
        add_incoming(result, *load, guarded);
        add_incoming(result, LLVMConstNull(type_of(*load)), test);
        insert_at_end(guarded);
        hoist(h, *load);
    }
    ir_jump(join);
    insert_at_end(join);
}

Block hoist_loads(FlowGraph region) {
    Hoister h = {region, .leader = find_leaders(&region)};
    NodeList order = reverse_postorder(&h.flow.graph, 0);
    find_rounds(&h, order);

    Block body = h.flow.blocks.at[0], start = block_before(body);
    insert_at_end(start);
    for (size_t round = 1; round <= MOST_ROUNDS; round++) {
        EACH(node, order) {
            ValueList loads = {0};
            EACH_INSTRUCTION(load, h.flow.blocks.at[*node])
                if (has_flag(load, HOISTABLE) && round_of(&h, load) == round) PUSH(loads, load);
            if (loads.count) move_loads(&h, h.flow.blocks.at[*node], loads, body);
        }
    }
    ir_jump(body);
    return start;
}
