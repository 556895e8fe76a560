/* The cost model, which abandons the vectorised form of a nam if a gang would be far slower than as many single cells.
 * Vectors lose where the lanes mostly gather, scatter or call, as when each cell walks a list of its own. Costs are
 * rough counts of instructions, so a case that is not plain is left to the runtime, which times both forms. */
#include "cpu/vectorize/shapes.h"

#include "analysis/calls.h"
#include "cpu/vectorize/interleave_groups.h"
#include "cpu/vectorize/streams.h"
#include "cpu/vectorize/vectorize.h"

enum {
    TRIPS = 8,
    DEEPEST = 6,
    VECTOR_COST = 2,
    SHUFFLE_COST = 6,
    BARRIER_COST = 24,
    LIBRARY_CALL_COST = 10,
    LOG_COST = 6
};

/* In a loop that lanes leave at different times, some are idle. */
static const double IDLING = 1.5;

static const double LEAST_GAIN = 0.6, LIKELY_GAIN = 1.1, SURE_GAIN = 2.5, MOSTLY = 2.0 / 3;

/* The library's calls are mostly rare slow paths. */
static double scalar_cost(Value instruction) {
    Value callee = defined_callee(instruction);
    if (callee) return is_library(callee) ? LIBRARY_CALL_COST : (double)instruction_count(callee) * TRIPS;
    if (is_collective(instruction)) return BARRIER_COST;
    if (is_call_to(instruction, INTRINSIC_LOG_UPDATE)) return LOG_COST;
    if (has_flag(instruction, INVARIANT) || is_call_to(instruction, INTRINSIC_LANE_COUNT)) return 0;
    LLVMOpcode opcode = opcode_of(instruction);
    return opcode != LLVMPHI && opcode != LLVMGetElementPtr && opcode != LLVMZExt && opcode != LLVMTrunc;
}

static bool is_update(Value instruction) {
    return is_access(instruction) && !LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction);
}

static double gang_cost(const GangShapes *shapes, Value instruction) {
    double alone = scalar_cost(instruction), lanes = shapes->lanes;
    double vector = MAX(VECTOR_COST, shapes->code->isa->lanes * sizeof(float) / shapes->code->isa->register_bytes);
    if (defined_callee(instruction)) return (alone + 2) * lanes;
    if (!is_access(instruction)) return is_exact(shapes, instruction) ? alone : alone * vector;
    const InterleaveGroup *group = group_of(shapes, instruction);
    if (group) return (double)(SHUFFLE_COST * unit_count(group) * (1 + group->has_gaps)) / (double)group->members.count;
    if (!is_update(instruction) && is_uniform(shapes, address_of(instruction))) return alone;
    if (!is_update(instruction) && is_contiguous(shapes, instruction)) return vector;
    if (stream_step(shapes, instruction)) return SHUFFLE_COST;
    return (is_exact(shapes, address_of(instruction)) ? 1.5 : 3) * lanes;
}

double expected_iterations(const Loop *loop) {
    double count = 1;
    for (int depth = 0; loop && depth < DEEPEST; loop = loop->parent, depth++) count *= TRIPS;
    return count;
}

double iteration_cost(const GangShapes *shapes, const Loop *loop, const Loop *without) {
    double total = 0;
    EACH(block, loop->blocks) {
        if (without && is_in_loop(without, *block)) continue;
        double count = expected_iterations(loop_at(&shapes->loops, *block)) / expected_iterations(loop);
        EACH_INSTRUCTION(instruction, *block) total += count * gang_cost(shapes, instruction);
    }
    return total;
}

typedef struct {
    double cells, gang;
} Costs;

/* The calls of a recursive nam are made by the whole gang, in which some lanes then idle as in a loop. */
static void add_costs(const GangShapes *shapes, Costs *sum) {
    bool recurses = shapes->code->info.flags & NAM_EXECUTOR_RECURSES;
    EACH(node, shapes->loops.nodes) {
        double count = expected_iterations(node->loop), waste = recurses ? IDLING : 1;
        for (const Loop *loop = node->loop; loop; loop = loop->parent)
            if (is_divergent_loop(shapes, loop)) waste = IDLING;
        EACH_INSTRUCTION(instruction, node->block) {
            if (recurses && defined_callee(instruction)) continue;
            sum->cells += count * shapes->lanes * scalar_cost(instruction);
            sum->gang += count * waste * gang_cost(shapes, instruction);
        }
    }
}

double gain_from_vectors(const GangShapes *shapes) {
    Costs sum = {0};
    Map callees = find_callee_shapes(shapes);
    ValueList functions = gang_functions(&shapes->code->nam);
    EACH(function, functions) add_costs(map_get(&callees, *function).pointer ?: shapes, &sum);
    return sum.cells / sum.gang;
}

/* The share of a gang's time that goes to atomic updates which run lane by lane. Calls are not counted, since most are
 * never made, nor are updates of one address, which are mostly combined. */
static double scalar_share(const GangShapes *shapes) {
    double scalar = 0, all = 0;
    EACH(node, shapes->loops.nodes) {
        EACH_INSTRUCTION(instruction, node->block) {
            if (is_collective(instruction)) continue; /* it costs the same at any width */
            double cost = expected_iterations(node->loop) * gang_cost(shapes, instruction);
            if (is_update(instruction) && !is_uniform(shapes, address_of(instruction))) scalar += cost;
            all += cost;
        }
    }
    return scalar / MAX(all, 1);
}

/* Whether the data decide how long some lanes wait for others, in a loop or a call. */
static bool may_idle(const GangShapes *shapes) {
    if (shapes->code->info.flags & NAM_EXECUTOR_RECURSES) return true;
    EACH(node, shapes->loops.nodes) {
        if (!node->loop || !exit_from(node->loop, node->block)) continue;
        Value test = LLVMGetCondition(LLVMGetBasicBlockTerminator(node->block));
        if (is_divergent_loop(shapes, node->loop) && !is_uniform(shapes, test) && !strided_operand(shapes, test))
            return true;
    }
    return false;
}

void weigh_vectorization(Kernel *nam) {
    Executor *code = executor_of(nam);
    const GangShapes *usual = find_shapes(code, code->isa->lanes, code->plan.main_loop);
    double gain = ignores_costs() ? SURE_GAIN : gain_from_vectors(usual);
    nam->is_abandoned = gain < LEAST_GAIN;
    if (gain < SURE_GAIN || (!ignores_costs() && may_idle(usual))) code->info.flags |= NAM_EXECUTOR_MAY_LOSE;
    if (gain < LIKELY_GAIN) code->info.flags |= NAM_EXECUTOR_LIKELY_LOSES;
    if (scalar_share(usual) > MOSTLY) code->info.flags |= NAM_EXECUTOR_MOSTLY_SCALAR;
}
