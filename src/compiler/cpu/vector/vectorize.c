#include "cpu/vector/vectorize.h"

#include "analysis/graph.h"
#include "cpu/vector/widener.h"
#include "ir/llvm_passes.h"
#include "pipeline.h"

#include <stdlib.h>

/* In instructions: the most that is vectorised, and the most that gets a second version for full gangs. */
enum { LARGEST_GANG = 6000, LARGEST_COPIED_GANG = 200 };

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

static bool widen_entry(Executor *code, bool is_forced) {
    Value entry = entry_of(&code->nam);
    Outline blocks;
    if (!find_outline(entry, &blocks)) return false;
    GangShapes shapes = find_shapes(&blocks, code->target->lanes);
    if (!is_forced && !vectors_pay(&shapes)) return false;
    code->facts.lanes = code->target->lanes;
    code->gangs.count = 0;
    if (instruction_count(entry) <= LARGEST_COPIED_GANG) PUSH(code->gangs, build_gang(&shapes, code->target, true));
    PUSH(code->gangs, build_gang(&shapes, code->target, false));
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
