/* Finds what the copies agree on, which branches to version, and what that saves; see jam.h. */
#include "gpu/tune/jam.h"

#include "analysis/speculation.h"
#include "analysis/trip_counts.h"
#include "ir/build.h"
#include "ir/constants.h"

enum { MOST_VERSIONED = 4, LEAST_VERSIONED_COST = 8, MAX_DEPTH = 16 };
enum { COST_OF_ACCESS = 4, COST_OF_BARRIER = 8, USUAL_TRIPS = 16 };

static bool differs_between_copies(DivergenceInfo *info, Value instruction) {
    const JamPlan *plan = (const JamPlan *)info;
    if (set_has(&plan->versioned, instruction) || is_call_to(instruction, INTRINSIC_SYNC)) return false;
    if (LLVMIsAAllocaInst(instruction) || (is_access(instruction) && !is_plain_access(instruction))) return true;
    if (is_access(instruction) && LLVMGetVolatile(instruction)) return true;
    bool differs = divergence_at(info, block_of(instruction)).controlling_branch && !LLVMIsATerminatorInst(instruction);
    for (unsigned i = 0; i < operand_count(instruction); i++)
        differs |= is_divergent(info, operand(instruction, i)) || is_tile(operand(instruction, i));
    return differs;
}

static void solve(JamPlan *plan) {
    plan->info = (DivergenceInfo){.rule = differs_between_copies};
    mark_divergent(&plan->info, plan->seed);
    EACH_BLOCK(block, plan->entry) {
        Value branch = LLVMGetBasicBlockTerminator(block);
        if (set_has(&plan->versioned, branch)) mark_merged_values(&plan->info, branch);
    }
    do {
        plan->info.changed = false;
        spread_divergence(&plan->info, plan->entry);
    } while (plan->info.changed);
}

/* Whether the copies differ in it only by integer arithmetic on their positions. Neighbours mostly agree on such a
 * condition. */
static bool is_positional(const JamPlan *plan, Value value, int depth) {
    if (!is_divergent(&plan->info, value)) return true;
    if (depth == MAX_DEPTH || is_float(type_of(value)) ||
        !(is_speculatable(value) || is_division(value) || LLVMIsAPHINode(value)))
        return false;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!is_positional(plan, operand(value, i), depth + 1)) return false;
    return true;
}

static unsigned weight_of(Value instruction) {
    if (LLVMIsAPHINode(instruction) || LLVMIsACastInst(instruction) || LLVMIsAGetElementPtrInst(instruction)) return 0;
    if (is_call_to(instruction, INTRINSIC_SYNC)) return COST_OF_BARRIER;
    return is_access(instruction) && !is_speculatable(instruction) ? COST_OF_ACCESS : cost_of(instruction);
}

/* For each block, how often a cell runs it. Blocks behind an unlikely branch count for nothing. */
static double *find_frequencies(const LoopForest *forest) {
    TripCounts trips = count_trips(forest);
    double *frequencies = NEW_ARRAY(double, forest->nodes.count);
    bool *is_likely = NEW_ARRAY(bool, forest->nodes.count);
    is_likely[0] = true;
    EACH(node, forest->order) {
        const FlowNode *at = &forest->nodes.at[*node];
        if (!is_likely[*node]) continue;
        frequencies[*node] = 1;
        for (const Loop *loop = at->loop; loop; loop = loop->parent)
            frequencies[*node] *= (double)(trip_count(&trips, loop) ?: USUAL_TRIPS);
        EACH(edge, at->edges) is_likely[edge->target] |= !is_unlikely_edge(edge->from, edge->to);
    }
    return frequencies;
}

static bool gains_from_versioning(JamPlan *plan, const LoopForest *forest, const double *frequencies, Block head) {
    Value branch = LLVMGetBasicBlockTerminator(head);
    if (!divergence_at(&plan->info, head).diverges || divergence_at(&plan->info, head).controlling_branch ||
        !LLVMIsABranchInst(branch) || !is_positional(plan, LLVMGetCondition(branch), 0))
        return false;
    double cost = 0;
    DivergentRegion region = divergent_region(&plan->info, branch);
    for (const Loop *loop = loop_at(forest, head); loop; loop = loop->parent)
        if (set_has(&region.members, header_of(loop))) return false; /* copies would be in different iterations */
    EACH(block, region.blocks)
        EACH_INSTRUCTION(instruction, *block)
            cost += frequencies[node_of(&forest->flow, *block)] * weight_of(instruction);
    return cost >= LEAST_VERSIONED_COST * frequencies[node_of(&forest->flow, head)] && cost;
}

/* What sets the copies apart must not arise within a region, whose rare version is the same code for all of them. */
static void expose_tile_memory(Value entry) {
    Map tiles = {0};
    EACH_GLOBAL(global, LLVMGetGlobalParent(entry))
        if (is_tile(global)) set_add(&tiles, global);
    expose_globals(LLVMGetGlobalParent(entry), &tiles);
    EACH_IN_FUNCTION(instruction, entry) {
        if (!exposed_global(instruction) || block_of(instruction) == LLVMGetEntryBasicBlock(entry)) continue;
        insert_at_start(entry);
        ir_move(instruction);
    }
}

JamPlan *plan_jam(Value entry, Value seed) {
    expose_tile_memory(entry);
    JamPlan *plan = NEW(JamPlan);
    *plan = (JamPlan){.entry = entry, .seed = seed};
    LoopForest forest = find_loops(entry);
    const double *frequencies = find_frequencies(&forest);
    solve(plan);
    EACH(node, forest.order) {
        Block block = forest.nodes.at[*node].block;
        if (!block || plan->versioned.count == MOST_VERSIONED) continue;
        if (!gains_from_versioning(plan, &forest, frequencies, block)) continue;
        set_add(&plan->versioned, LLVMGetBasicBlockTerminator(block));
        solve(plan);
    }
    return plan;
}

JamCosts weigh_jam(const JamPlan *plan) {
    LoopForest forest = find_loops(plan->entry);
    const double *frequencies = find_frequencies(&forest);
    JamCosts costs = {0};
    double all = 1;
    EACH_IN_FUNCTION(instruction, plan->entry) {
        double cost = frequencies[node_of(&forest.flow, block_of(instruction))] * weight_of(instruction);
        all += cost;
        costs.loads_apart_in_loop |= LLVMIsALoadInst(instruction) && is_divergent(&plan->info, instruction) && cost &&
                                     loop_at(&forest, block_of(instruction));
        if (divergence_at(&plan->info, block_of(instruction)).controlling_branch)
            costs.serial += cost;
        else if (!is_divergent(&plan->info, instruction))
            costs.shared += cost;
    }
    costs.shared /= all, costs.serial /= all;
    return costs;
}
