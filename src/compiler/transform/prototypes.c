/* Mends calls whose type is not their callee's, as old-style declarations and casts of function pointers make them.
 * LLVM would take such a call for unreachable.
 *
 *     void f(char *p) {...}  ((void (*)(long, int))f)(n, 1);   =>   f((char *)n); */
#include "ir/build.h"
#include "kernel/kernel.h"

/* A call that cannot be mended goes to an undefined function, whose mark explains the error that is then reported. */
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
        const char *name = format("%s.mismatched", name_of(callee));
        Value stand_in = LLVMAddFunction(nam->module, name, LLVMGetCalledFunctionType(call));
        set_attribute_text(stand_in, MISMATCH_MARK, name_of(callee));
        LLVMSetOperand(call, operand_count(call) - 1, stand_in);
    }
}
