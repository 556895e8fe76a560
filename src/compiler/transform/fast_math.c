/* Fast math, for a nam that is marked NAM_FAST. The user's arithmetic may fuse and approximate, and calls the device
 * library's fast functions where there are any. The helpers of <nam/space.h> and the rest of the library stay exact.
 *
 *     fdiv a, (call sinf(x))   =>   fdiv arcp contract afn a, (call __nam_fast_sinf(x)) */
#include "kernel/kernel.h"

static bool stays_exact(Value function) {
    return is_library(function) || equal(LLVMGetSection(function) ?: "", "nam.exact");
}

/* Calls a fast form of every library function, and goes back to the exact one where the library has none. */
static void use_fast_functions(Kernel *nam) {
    static const char prefix[] = "__nam_fast_";
    EACH_IN_MODULE(call, nam->module) {
        Value callee = callee_of(call);
        if (!callee || !is_library(callee) || stays_exact(function_of(call))) continue;
        const char *name = format("%s%s", prefix, name_of(callee));
        Value fast = LLVMGetNamedFunction(nam->module, name);
        if (!fast) fast = LLVMAddFunction(nam->module, name, LLVMGlobalGetValueType(callee));
        LLVMSetOperand(call, operand_count(call) - 1, fast);
    }
    link_library(nam);
    EACH_FUNCTION(fast, nam->module)
        if (LLVMIsDeclaration(fast) && starts_with(name_of(fast), prefix))
            LLVMReplaceAllUsesWith(fast, LLVMGetNamedFunction(nam->module, name_of(fast) + sizeof prefix - 1));
}

void allow_fast_math(Kernel *nam) {
    if (!nam->signature->is_fast) return;
    use_fast_functions(nam);
    LLVMFastMathFlags flags = LLVMFastMathAllowContract | LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal;
    EACH_IN_MODULE(instruction, nam->module)
        if (LLVMCanValueUseFastMathFlags(instruction) && !stays_exact(function_of(instruction)))
            LLVMSetFastMathFlags(instruction, flags);
}
