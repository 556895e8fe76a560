/* Makes the choices that NAM_FAST would leave to the driver, so that every variant and specialisation of a nam gives
 * the same bits:   a / sqrtf(b) + c   =>   fmuladd(a, rsqrtf(b), c) */
#include "ir/build.h"
#include "transform/contraction.h"

static void use_reciprocal_root(Value division) {
    Value a = operand(division, 0), root = operand(division, 1);
    LLVMFastMathFlags flags = LLVMGetFastMathFlags(division);
    if (!is_llvm_intrinsic(root, "sqrt") || type_of(root) != f32 || !(flags & LLVMFastMathAllowReciprocal)) return;
    insert_before(division);
    Value result = ir_call_to(INTRINSIC_NATIVE_RSQRTF, VALUES(operand(root, 0)));
    if (a != LLVMConstReal(f32, 1)) LLVMSetFastMathFlags(result = ir_binary(LLVMFMul, a, result), flags);
    replace(division, result);
}

void settle_fast_math(Kernel *nam) {
    EACH_IN_MODULE(division, nam->module)
        if (opcode_of(division) == LLVMFDiv) use_reciprocal_root(division);
    fix_contraction(nam->module, SIZE_MAX);
}
