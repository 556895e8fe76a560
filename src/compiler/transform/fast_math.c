/* Under NAM_FAST the user's arithmetic may fuse and approximate, and calls the library's fast functions where there
 * are any. The Space helpers and the rest of the library stay exact. */
#include "kernel/kernel.h"

static bool stays_exact(Value function) {
    const char *section = LLVMGetSection(function);
    return is_library(function) || (section && equal(section, "nam.exact"));
}

/* The fast twin is only declared; if the library does not define it, the exact function takes its place again. */
static void use_fast_functions(Kernel *nam) {
    static const char prefix[] = "__nam_fast_";
    EACH_IN_MODULE(call, nam->module) {
        Value callee = callee_of(call);
        if (!callee || !is_library(callee) || stays_exact(function_of(call))) continue;
        const char *name = format("%s%s", prefix, name_of(callee));
        Value twin = LLVMGetNamedFunction(nam->module, name);
        if (!twin) twin = LLVMAddFunction(nam->module, name, LLVMGlobalGetValueType(callee));
        LLVMSetOperand(call, operand_count(call) - 1, twin);
    }
    link_library(nam);
    EACH_FUNCTION(twin, nam->module)
        if (LLVMIsDeclaration(twin) && starts_with(name_of(twin), prefix))
            LLVMReplaceAllUsesWith(twin, LLVMGetNamedFunction(nam->module, name_of(twin) + sizeof prefix - 1));
}

void allow_fast_math(Kernel *nam) {
    if (!nam->signature->is_fast) return;
    use_fast_functions(nam);
    LLVMFastMathFlags flags = LLVMFastMathAllowContract | LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal;
    EACH_IN_MODULE(instruction, nam->module)
        if (LLVMCanValueUseFastMathFlags(instruction) && !stays_exact(function_of(instruction)))
            LLVMSetFastMathFlags(instruction, flags);
}
