/* The threads that a branch separates reconverge at its immediate post-dominator. The blocks on the way there are the
 * branch's region. */
#include "analysis/divergence.h"

typedef struct {
    FlowGraph flow;
    bool *counts;        /* the block can reach a return or a collective */
    int *post_dominator; /* among the blocks that count; no node of the graph if there is none */
    int *labels;         /* scratch space for add_label */
} BranchGraph;

BlockDivergence divergence_at(const DivergenceInfo *info, Block block) {
    const BlockDivergence *known = map_get(&info->blocks, block).pointer;
    return known ? *known : (BlockDivergence){0};
}

static BlockDivergence *entry_for(DivergenceInfo *info, Block block) {
    MapValue *known = map_at(&info->blocks, block);
    if (!known->pointer) known->pointer = NEW(BlockDivergence);
    return known->pointer;
}

static bool is_goal(const DivergenceInfo *info, Block block) {
    EACH_INSTRUCTION(instruction, block)
        if (is_collective(instruction) || set_has(&info->collective_functions, callee_of(instruction))) return true;
    return LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block));
}

static size_t counting_successors(const BranchGraph *g, int node) {
    size_t count = 0;
    EACH(next, g->flow.graph.successors[node]) count += g->counts[*next];
    return count;
}

static BranchGraph *graph_of(DivergenceInfo *info, Value function) {
    MapValue *known = map_at(&info->graphs, function);
    if (known->pointer) return known->pointer;
    BranchGraph *g = known->pointer = NEW(BranchGraph);
    g->flow = flow_graph_of(function);
    int count = g->flow.graph.count;
    g->counts = NEW_ARRAY(bool, count);
    g->labels = NEW_ARRAY(int, count);
    NodeList goals = {0}, exits = {0};
    for (int node = 0; node < count; node++)
        if (is_goal(info, g->flow.blocks.at[node])) PUSH(goals, node);
    const int *rank = find_post_dominators(&g->flow.graph, goals).rank;
    for (int node = 0; node < count; node++) g->counts[node] = rank[node] != NO_NODE;
    EACH(goal, goals)
        if (!counting_successors(g, *goal)) PUSH(exits, *goal);
    g->post_dominator = find_post_dominators(&g->flow.graph, exits).parent;
    return g;
}

typedef DivergentRegion Region;

static Region region_of(const BranchGraph *g, Value branch, int end) {
    Region region = {branch, .end = end == NO_NODE || end == g->flow.graph.count ? NULL : g->flow.blocks.at[end]};
    NodeList work = {0};
    PUSH(work, node_of(&g->flow, block_of(branch)));
    while (work.count) {
        int node = POP(work);
        EACH(next, g->flow.graph.successors[node]) {
            if (*next == end || !g->counts[*next] || !set_add(&region.members, g->flow.blocks.at[*next])) continue;
            PUSH(region.blocks, g->flow.blocks.at[*next]);
            PUSH(work, *next);
        }
    }
    return region;
}

static bool is_reached(const Region *region, Block block) {
    return block == block_of(region->branch) || set_has(&region->members, block);
}

/* Whether the phi gets different values along the edges that come from the region. */
static bool merges_values(Value phi, const Region *region) {
    Value first = NULL;
    for (unsigned i = 0; i < operand_count(phi); i++) {
        if (!is_reached(region, LLVMGetIncomingBlock(phi, i))) continue;
        if (first && first != operand(phi, i)) return true;
        first = operand(phi, i);
    }
    return false;
}

DivergentRegion divergent_region(DivergenceInfo *info, Value branch) {
    const BranchGraph *g = graph_of(info, function_of(branch));
    return region_of(g, branch, g->post_dominator[node_of(&g->flow, block_of(branch))]);
}

static void mark_merged_in(DivergenceInfo *info, const Region *region) {
    if (region->end)
        EACH_PHI(phi, region->end)
            if (merges_values(phi, region)) mark_divergent(info, phi);
}

void mark_merged_values(DivergenceInfo *info, Value branch) {
    Region region = divergent_region(info, branch);
    mark_merged_in(info, &region);
}

/* Independent threads may be in any iteration of a loop in the region, so all its phis are divergent. */
static void spread_independently(DivergenceInfo *info, Region region) {
    EACH(block, region.blocks) {
        BlockDivergence *at = entry_for(info, *block);
        info->changed |= !at->controlling_branch;
        if (!at->controlling_branch) at->controlling_branch = region.branch;
        EACH_PHI(phi, *block) mark_divergent(info, phi);
    }
    mark_merged_in(info, &region);
}

/* If some threads go round a loop without the others, all reconverge only after that loop. */
static Region extend_past_loops(const BranchGraph *g, const Loop *loop, Region region) {
    for (const Loop *outer = loop; outer; outer = outer->parent) {
        int old_end = node_of(&g->flow, region.end), end = old_end;
        while (is_reached(&region, latch_of(outer)) && is_in_loop(outer, g->flow.blocks.at[end]))
            end = g->post_dominator[end];
        if (end != old_end) return extend_past_loops(g, loop, region_of(g, region.branch, end));
    }
    return region;
}

/* Each path from the branch bears a label, which is a node plus one. Where different labels meet is a join. */
static void add_label(DivergenceInfo *info, const BranchGraph *g, int node, int label, bool must_join) {
    bool joins = must_join || (g->labels[node] && g->labels[node] != label);
    if (joins) entry_for(info, g->flow.blocks.at[node])->is_join = true;
    g->labels[node] = joins ? node + 1 : label;
}

static void mark_divergent_loop(DivergenceInfo *info, const BranchGraph *g, const Loop *loop) {
    entry_for(info, header_of(loop))->is_divergent_loop = true;
    EACH(block, loop->blocks)
        if (exit_from(loop, *block)) add_label(info, g, node_of(&g->flow, exit_from(loop, *block)), 0, true);
}

/* After Rosemann, Moll and Hack, "An abstract interpretation for SPMD divergence on reducible control flow graphs". */
static void spread_in_lockstep(DivergenceInfo *info, const BranchGraph *g, Region region) {
    const Loop *loop = loop_at(info->lockstep, block_of(region.branch));
    int start = node_of(&g->flow, block_of(region.branch));
    region = extend_past_loops(g, loop, region);
    int end = node_of(&g->flow, region.end);
    for (int node = start; node <= end; node++) g->labels[node] = 0;
    for (; loop; loop = loop->parent)
        if (is_reached(&region, latch_of(loop))) mark_divergent_loop(info, g, loop);
    for (int node = start; node < end; node++) {
        if (node != start && !g->labels[node]) continue;
        Value *nearest = &entry_for(info, g->flow.blocks.at[node])->controlling_branch;
        if (node != start && (!*nearest || node_of(&g->flow, block_of(*nearest)) < start)) *nearest = region.branch;
        EACH(next, g->flow.graph.successors[node])
            if (*next > node) add_label(info, g, *next, node == start ? *next + 1 : g->labels[node], false);
    }
}

static void spread_from_branch(DivergenceInfo *info, Value branch) {
    const BranchGraph *g = graph_of(info, function_of(branch));
    int node = node_of(&g->flow, block_of(branch));
    if (counting_successors(g, node) < 2) return;
    entry_for(info, block_of(branch))->diverges = true;
    if (info->lockstep)
        spread_in_lockstep(info, g, divergent_region(info, branch));
    else
        spread_independently(info, divergent_region(info, branch));
}

bool is_divergent_by_itself(const DivergenceInfo *info, Value instruction) {
    if (is_access(instruction) && !LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction)) return true;
    if (LLVMIsAPHINode(instruction) && divergence_at(info, block_of(instruction)).is_join) return true;
    if (LLVMIsACallInst(instruction) && !starts_with(callee_name(instruction), "llvm.")) {
        Divergence declared = intrinsics[intrinsic_of(instruction)].divergence;
        if (declared != RESULT_UNIFORM) return declared == RESULT_DIVERGENT;
    }
    for (unsigned i = 0; i < operand_count(instruction); i++)
        if (!LLVMIsAFunction(operand(instruction, i)) && is_divergent(info, operand(instruction, i))) return true;
    return false;
}

void spread_divergence(DivergenceInfo *info, Value function) {
    EACH_IN_FUNCTION(instruction, function) {
        if (!info->rule(info, instruction) || is_divergent(info, instruction)) continue;
        mark_divergent(info, instruction);
        if (LLVMIsATerminatorInst(instruction)) spread_from_branch(info, instruction);
    }
}
