/* Mends calls whose type is not their callee's, as old-style declarations and casts of function pointers make them.
 * LLVM would take such a call for unreachable. */
#include "ir/build.h"
#include "kernel/kernel.h"

/* What cannot be mended is pointed at a function that does not exist, whose name then explains the refusal. */
void match_prototypes(Kernel *nam) {
    EACH_IN_MODULE(call, nam->module) {
        Value callee = callee_of(call);
        if (!callee || LLVMIsDeclaration(callee) || LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee))
            continue;
        insert_before(call);
        if (can_take_call(callee, call)) {
            replace(call, ir_call_instead(callee, call));
            continue;
        }
        const char *name = format("%s, with this call's prototype,", name_of(callee));
        LLVMSetOperand(call, operand_count(call) - 1,
                       LLVMAddFunction(nam->module, name, LLVMGetCalledFunctionType(call)));
    }
}
