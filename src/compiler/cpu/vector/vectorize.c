#include "cpu/vector/vectorize.h"

#include "analysis/graph.h"
#include "cpu/vector/widener.h"
#include "ir/llvm_passes.h"
#include "pipeline.h"

#include <stdlib.h>

/* In instructions: the most that is vectorised, and the most that gets a second version for full gangs: always, and if
 * it has hopes. */
enum { LARGEST_GANG = 6000, LARGEST_COPIED_GANG = 200, LARGEST_HOPEFUL_GANG = 600 };

/* Gangs that take turns in a small loop are this wide where the row allows, so that a turn outweighs its overhead. */
enum { WIDE_LANES = 64 };

static const double LEAST_GAIN = 1.1;

static void prepare(Executor *code) {
    Kernel *nam = &code->nam;
    run_llvm(nam->module, "function(" INSTCOMBINE "," SCALARIZER ")");
    PASS(nam->module, expand_memory_intrinsics(nam));
    PASS(nam->module, expand_atomics(nam));
    PASS(nam->module, expand_intrinsics(nam));
    PASS(nam->module, legalize(nam));
    PASS(nam->module, bind_to_row(code));
    run_llvm(nam->module, "function(mem2reg,instsimplify,early-cse,adce)");
    PASS(nam->module, widen_objects(entry_of(nam), code->target->lanes));
    PASS(nam->module, prepare_control_flow(entry_of(nam)));
}

static bool has_objects(Value entry) {
    EACH_INSTRUCTION(object, LLVMGetEntryBasicBlock(entry))
        if (LLVMIsAAllocaInst(object)) return true;
    return false;
}

/* The shapes for a second version that takes only full gangs, if there should be one. */
static const GangShapes *shapes_when_full(const Executor *code, const GangShapes *general, size_t size) {
    Value entry = general->blocks->function;
    GangShapes *full = NEW(GangShapes);
    /* A collective nam cannot decline, since a gang that is resumed must find the function that it left. */
    if (!(code->nam.flags & NAM_IS_COLLECTIVE) && size <= LARGEST_HOPEFUL_GANG) {
        *full = find_shapes(general->blocks, general->lanes, true);
        if (full->hopes.count) return full;
    }
    if (size > LARGEST_COPIED_GANG) return NULL;
    if (!calls_to(code->nam.module, YIELD).count || has_objects(entry)) return general;
    *full = find_shapes(general->blocks, WIDE_LANES, false);
    return gain_from_vectors(full) >= gain_from_vectors(general) ? full : general;
}

static bool widen_entry(Executor *code, bool is_forced) {
    Value entry = entry_of(&code->nam);
    size_t size = instruction_count(entry);
    Outline blocks;
    if (!find_outline(entry, &blocks)) return false;
    GangShapes general = find_shapes(&blocks, code->target->lanes, false);
    const GangShapes *full = shapes_when_full(code, &general, size);
    if (!is_forced && gain_from_vectors(full ? full : &general) < LEAST_GAIN) return false;
    if (add_lockstep_loops(&general)) {
        if (!find_outline(entry, &blocks)) return false;
        general = find_shapes(&blocks, code->target->lanes, false);
        full = shapes_when_full(code, &general, size);
    }
    code->facts.lanes = general.lanes;
    code->full_lanes = full ? full->lanes : 0;
    code->gangs = (ValueList){0};
    if (full) PUSH(code->gangs, build_gang(full, code->target, true));
    PUSH(code->gangs, build_gang(&general, code->target, false));
    LLVMDeleteFunction(entry);
    return true;
}

static void tidy_gangs(Module module) { run_llvm(module, "function(mem2reg,instsimplify,early-cse,adce,simplifycfg)"); }

/* The host's own support library divides and converts these, for scalar code. */
static bool needs_wide_arithmetic(Module module) {
    EACH_IN_MODULE(instruction, module) {
        LLVMOpcode opcode = opcode_of(instruction);
        if (!(opcode >= LLVMUDiv && opcode <= LLVMSRem) && !(opcode >= LLVMFPToUI && opcode <= LLVMSIToFP)) continue;
        if (bits_of(type_of(instruction)) > 64 || bits_of(type_of(operand(instruction, 0))) > 64) return true;
    }
    return false;
}

bool vectorize(Executor *code) {
    bool is_forced = getenv("NAMCC_ALWAYS_VECTORIZE");
    if ((code->nam.flags & NAM_GROWS_STACK) || needs_wide_arithmetic(code->nam.module)) return false;
    if (!is_forced && instruction_count(entry_of(&code->nam)) > LARGEST_GANG) return false;
    Executor attempt = *code;
    Module module = attempt.nam.module = LLVMCloneModule(code->nam.module);
    prepare(&attempt);
    bool is_wide;
    PASS(module, is_wide = widen_entry(&attempt, is_forced));
    if (!is_wide) return false;
    PASS(module, tidy_gangs(module));
    EACH(gang, attempt.gangs) shorten_chains(*gang);
    *code = attempt;
    return true;
}
