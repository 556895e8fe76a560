/* The vectoriser's limits, and which functions it builds in place of the entry: see Executor.gangs. */
#include "cpu/vectorize/vectorize.h"

#include "analysis/code_metrics.h"
#include "cpu/vectorize/gang_builder.h"
#include "ir/llvm_passes.h"

/* Each branch has a mask that may live through all the others, so a gang's phis can grow with the square of its
 * branches. The last of these limits applies after vectorisation, and the others before. */
enum { MOST_INSTRUCTIONS = 6000, MOST_BRANCHES = 600, MOST_CASES = 256, MOST_PHI_ENTRIES = 20000 };

static void add_full_gang(Executor *code, const GangShapes *shapes) {
    PUSH(code->full_lanes, shapes->lanes);
    PUSH(code->gangs, build_gang(shapes, true));
}

/* A gang that yields or joins a tile's reduction does little between two suspensions. So it is as wide as the row
 * allows, which spreads their cost. A nam that only reduces may well have narrow tiles too. */
static void add_full_gangs(Executor *code, const GangShapes *narrow) {
    bool yields = calls_to(code->nam.module, INTRINSIC_YIELD).count;
    if (code->plan.wide_gangs && (yields || (code->info.flags & NAM_EXECUTOR_COMBINES))) {
        const GangShapes *wide = find_shapes(code, NAM_EXECUTOR_WIDEST, false);
        if (gain_from_vectors(wide) >= gain_from_vectors(narrow)) add_full_gang(code, wide);
    }
    if (!yields || !code->gangs.count) add_full_gang(code, narrow);
}

/* A narrow main loop takes the cells that a wide one leaves over at the edges. */
static void add_main_loops(Executor *code, const GangShapes *narrow) {
    unsigned lanes = code->plan.wide_gangs ? best_lanes(narrow) : narrow->lanes;
    if (lanes > narrow->lanes) PUSH(code->gangs, build_gang(find_shapes(code, lanes, true), true));
    if (narrow->guards.count || (lanes == narrow->lanes && code->plan.full_gang))
        PUSH(code->gangs, build_gang(narrow, true));
}

static void add_variants(Executor *code, const GangShapes *entry) {
    Map shapes = find_callee_shapes(entry);
    ValueList callees = gang_functions(&code->nam);
    callees.count--;
    EACH(callee, callees)
        map_at(&code->variants, *callee)->pointer = declare_variant(map_get(&shapes, *callee).pointer);
    EACH(callee, callees) build_variant(map_get(&shapes, *callee).pointer);
}

void vectorize(Kernel *nam) {
    Executor *code = executor_of(nam);
    unsigned lanes = code->info.lanes = code->isa->lanes;
    const GangShapes *masked = find_shapes(code, lanes, false);
    const GangShapes *usual = code->plan.main_loop ? find_shapes(code, lanes, true) : masked;
    if (find_nontemporal_slots(usual).count) code->info.flags |= NAM_EXECUTOR_CAN_STREAM;
    add_variants(code, masked);
    code->gangs = (ValueList){0};
    if (code->plan.main_loop)
        add_main_loops(code, usual);
    else if (code->plan.full_gang)
        add_full_gangs(code, masked);
    PUSH(code->gangs, build_gang(masked, false));
    LLVMDeleteFunction(masked->function);
    if (code->variants.count) run_llvm(nam->module, "globaldce");
}

/* Scalar code can leave the division and conversion of 128-bit integers to the host's support library. */
static bool needs_wide_arithmetic(Module module) {
    EACH_IN_MODULE(instruction, module) {
        LLVMOpcode opcode = opcode_of(instruction);
        if (!(opcode >= LLVMUDiv && opcode <= LLVMSRem) && !(opcode >= LLVMFPToUI && opcode <= LLVMSIToFP)) continue;
        if (bits_of(type_of(instruction)) > 64 || bits_of(type_of(operand(instruction, 0))) > 64) return true;
    }
    return false;
}

/* A gang tries a switch's cases one after another, where a single cell jumps. */
static bool is_too_large(ValueList functions) {
    size_t instructions = 0, branches = 0;
    EACH(function, functions) {
        EACH_BLOCK(block, *function)
            if (LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)) > MOST_CASES + 1) return true;
        CodeMetrics size = measure_function(*function);
        instructions += size.instructions;
        branches += size.branches;
    }
    return instructions > MOST_INSTRUCTIONS || branches > MOST_BRANCHES;
}

bool may_vectorize(const Executor *code) {
    if (code->isa->lanes == 1 || (code->nam.flags & NAM_GROWS_STACK)) return false;
    return !needs_wide_arithmetic(code->nam.module) && (ignores_costs() || !is_too_large(gang_functions(&code->nam)));
}

/* Turns the variables that linearize.c has made into registers, which shows how many phis the masks need. */
void tidy_gangs(Kernel *nam) {
    run_llvm(nam->module, "function(mem2reg,instsimplify,early-cse,adce,simplifycfg)");
    nam->is_abandoned = !ignores_costs() && measure_module(nam->module).phi_entries > MOST_PHI_ENTRIES;
}
