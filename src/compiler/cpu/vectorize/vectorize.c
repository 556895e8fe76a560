#include "cpu/vectorize/vectorize.h"

#include "analysis/code_metrics.h"
#include "analysis/graph.h"
#include "cpu/vectorize/widener.h"
#include "ir/llvm_passes.h"

#include <stdlib.h>

/* In instructions: the most that is vectorised, and the most that gets a second version for full gangs: always, and if
 * it has hopes or gains from wider gangs. */
enum { LARGEST_GANG = 6000, LARGEST_COPIED_GANG = 200, LARGEST_HOPEFUL_GANG = 600 };

/* Each branch has a mask that may live through all the others, so a gang's phis can grow with the square of its
 * branches. These are the most that a nam may have before it is vectorised, and after. */
enum { MOST_BRANCHES = 600, MOST_CASES = 256, MOST_PHI_ENTRIES = 20000 };

static const double LEAST_GAIN = 1.1, MOSTLY = 2.0 / 3;

static bool has_objects(Value entry) {
    EACH_INSTRUCTION(object, LLVMGetEntryBasicBlock(entry))
        if (LLVMIsAAllocaInst(object)) return true;
    return false;
}

/* A collective nam has no runs, since a gang that is resumed must find the function that it left. Gangs that take turns
 * in a loop are wide where the row allows, so that a turn outweighs its overhead. */
static void add_full_gang(Executor *code, const GangShapes *general) {
    const GangShapes *full = general;
    if (calls_to(code->nam.module, INTRINSIC_YIELD).count && !has_objects(general->blocks->function)) {
        GangShapes *wide = NEW(GangShapes);
        *wide = find_shapes(&code->nam, general->blocks, NAM_EXECUTOR_WIDEST, false);
        if (gain_from_vectors(wide) >= gain_from_vectors(general)) full = wide;
    }
    code->full_lanes = full->lanes;
    PUSH(code->gangs, build_gang(full, code->isa, true));
}

/* A narrow run takes what the edges leave over from a wide one. */
static void add_runs(Executor *code, const GangShapes *narrow, size_t size) {
    unsigned lanes = has_objects(narrow->blocks->function) ? narrow->lanes : best_lanes(narrow, code->isa);
    if (lanes > narrow->lanes) {
        GangShapes wide = find_shapes(&code->nam, narrow->blocks, lanes, true);
        PUSH(code->gangs, build_gang(&wide, code->isa, true));
    }
    if (narrow->hopes.count || (lanes == narrow->lanes && size <= LARGEST_COPIED_GANG))
        PUSH(code->gangs, build_gang(narrow, code->isa, true));
}

static bool is_forced(void) { return getenv("NAMCC_ALWAYS_VECTORIZE"); }

static bool widen_entry(Executor *code) {
    Value entry = entry_of(&code->nam);
    size_t size = instruction_count(entry);
    bool has_runs = !(code->nam.flags & NAM_IS_COLLECTIVE) && size <= LARGEST_HOPEFUL_GANG;
    Outline blocks;
    if (!find_outline(entry, &blocks)) return false;
    unsigned lanes = code->isa->lanes;
    GangShapes general = find_shapes(&code->nam, &blocks, lanes, false);
    GangShapes usual = has_runs ? find_shapes(&code->nam, &blocks, lanes, true) : general;
    if (!is_forced() && gain_from_vectors(&usual) < LEAST_GAIN) return false;
    if (scalar_share(&usual) > MOSTLY) code->info.flags |= NAM_EXECUTOR_MOSTLY_SCALAR;
    if (add_lockstep_loops(&general)) {
        if (!find_outline(entry, &blocks)) return false;
        general = find_shapes(&code->nam, &blocks, lanes, false);
        usual = has_runs ? find_shapes(&code->nam, &blocks, lanes, true) : general;
    }
    code->info.lanes = lanes;
    if (find_streamed_slots(&usual).count) code->info.flags |= NAM_EXECUTOR_CAN_STREAM;
    code->gangs = (ValueList){0};
    if (has_runs)
        add_runs(code, &usual, size);
    else if (size <= LARGEST_COPIED_GANG)
        add_full_gang(code, &general);
    PUSH(code->gangs, build_gang(&general, code->isa, false));
    LLVMDeleteFunction(entry);
    return true;
}

/* The host's own support library divides and converts these, for scalar code. */
static bool needs_wide_arithmetic(Module module) {
    EACH_IN_MODULE(instruction, module) {
        LLVMOpcode opcode = opcode_of(instruction);
        if (!(opcode >= LLVMUDiv && opcode <= LLVMSRem) && !(opcode >= LLVMFPToUI && opcode <= LLVMSIToFP)) continue;
        if (bits_of(type_of(instruction)) > 64 || bits_of(type_of(operand(instruction, 0))) > 64) return true;
    }
    return false;
}

/* A gang tries a switch's cases one after another, where a single cell jumps. */
static bool is_too_large(Value entry) {
    EACH_BLOCK(block, entry)
        if (LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)) > MOST_CASES + 1) return true;
    CodeMetrics size = measure_function(entry);
    return size.instructions > LARGEST_GANG || size.branches > MOST_BRANCHES;
}

bool may_vectorize(const Executor *code) {
    if (code->isa->lanes == 1 || (code->nam.flags & NAM_GROWS_STACK)) return false;
    return !needs_wide_arithmetic(code->nam.module) && (is_forced() || !is_too_large(entry_of(&code->nam)));
}

void vectorize(Kernel *nam) { nam->is_abandoned = !widen_entry(executor_of(nam)); }

/* Only now does it show how many phis the masks need. */
void tidy_gangs(Kernel *nam) {
    run_llvm(nam->module, "function(mem2reg,instsimplify,early-cse,adce,simplifycfg)");
    nam->is_abandoned = !is_forced() && measure_module(nam->module).phi_entries > MOST_PHI_ENTRIES;
}
