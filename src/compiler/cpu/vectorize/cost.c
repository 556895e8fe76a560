/* Vectors lose where the lanes mostly gather, scatter or call, as when each cell walks a list of its own. This weighs a
 * gang against as many single cells, in rough instructions. */
#include "cpu/vectorize/shapes.h"

#include "analysis/calls.h"
#include "cpu/vectorize/records.h"

enum { TRIPS = 8, DEEPEST = 6, VECTOR_COST = 2, SORTING_COST = 6, BARRIER_COST = 24, LIBRARY_CALL_COST = 10 };

/* In a loop that lanes leave at different times, some are idle. */
static const double IDLING = 1.5;

/* The library's calls are mostly rare slow paths. */
static double scalar_cost(Value instruction) {
    Value callee = defined_callee(instruction);
    if (callee) return is_library(callee) ? LIBRARY_CALL_COST : (double)instruction_count(callee) * TRIPS;
    if (is_collective(instruction)) return BARRIER_COST;
    if (has_flag(instruction, INVARIANT)) return 0;
    LLVMOpcode opcode = opcode_of(instruction);
    return opcode != LLVMPHI && opcode != LLVMGetElementPtr && opcode != LLVMZExt && opcode != LLVMTrunc;
}

static bool is_update(Value instruction) {
    return is_access(instruction) && !LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction);
}

static double gang_cost(const GangShapes *shapes, Value instruction) {
    double alone = scalar_cost(instruction), lanes = shapes->lanes;
    if (defined_callee(instruction)) return (alone + 2) * lanes;
    if (!is_access(instruction)) return shape_of(shapes, instruction).kind == SHAPE_EXACT ? alone : alone * VECTOR_COST;
    const Bundle *bundle = bundle_of(shapes, instruction);
    if (bundle)
        return (double)(SORTING_COST * unit_count(bundle) * (1 + bundle->has_gaps)) / (double)bundle->fields.count;
    if (!is_update(instruction) && is_uniform(shape_of(shapes, address_of(instruction)))) return alone;
    if (!is_update(instruction) && is_contiguous(shapes, instruction)) return VECTOR_COST;
    return (shape_of(shapes, address_of(instruction)).kind == SHAPE_EXACT ? 1.5 : 3) * lanes;
}

double expected_runs(const Outline *blocks, int place) {
    double runs = 1;
    for (int loop = blocks->at[place].loop, depth = 0; loop != NO_NODE && depth < DEEPEST;
         loop = blocks->at[loop].outer, depth++)
        runs *= TRIPS;
    return runs;
}

double gain_from_vectors(const GangShapes *shapes) {
    const Outline *blocks = shapes->blocks;
    double cells = 0, gang = 0;
    for (int place = 0; place < blocks->count; place++) {
        double runs = expected_runs(blocks, place), waste = 1;
        for (int loop = blocks->at[place].loop; loop != NO_NODE; loop = blocks->at[loop].outer)
            if (shapes->at[loop].diverges) waste = IDLING;
        EACH_INSTRUCTION(instruction, blocks->at[place].block) {
            cells += runs * shapes->lanes * scalar_cost(instruction);
            gang += runs * waste * gang_cost(shapes, instruction);
        }
    }
    return cells / gang;
}

/* Calls are not counted, since most are never made, nor are updates of one address, which are mostly combined. */
double scalar_share(const GangShapes *shapes) {
    const Outline *blocks = shapes->blocks;
    double scalar = 0, all = 0;
    for (int place = 0; place < blocks->count; place++) {
        EACH_INSTRUCTION(instruction, blocks->at[place].block) {
            if (is_collective(instruction)) continue; /* as dear at any width */
            double cost = expected_runs(blocks, place) * gang_cost(shapes, instruction);
            if (is_update(instruction) && !is_uniform(shape_of(shapes, address_of(instruction)))) scalar += cost;
            all += cost;
        }
    }
    return scalar / MAX(all, 1);
}
