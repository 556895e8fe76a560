/* Calls the device library for each float fma that subnormals could change. On NVIDIA that hides operands from the
 * driver, at an instruction each. The first factor is always hidden, and this pass says which others need it. */
#include "gpu/variant.h"

#include "analysis/address.h"
#include "ir/build.h"

/* The device library marks with `arcp` the fmas that subnormals cannot change. */
static bool is_gradual(Value x) {
    return is_llvm_intrinsic(x, "fma") && type_of(x) == f32 &&
           !(LLVMGetFastMathFlags(x) & (LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal));
}

/* Whether a driver might see the arithmetic behind a value, once it has unrolled loops and forwarded stores. */
static bool shows_arithmetic(Value x, Map *seen) {
    if (LLVMIsAConstant(x) || is_gradual(x) || is_call_to(x, LIBCALL_GRADUAL_FMAF) || !set_add(seen, x)) return false;
    if (LLVMIsALoadInst(x)) return LLVMIsAAllocaInst(sum_of_address(address_of(x)).base);
    if (!LLVMIsAPHINode(x) && opcode_of(x) != LLVMFNeg) return true;
    for (unsigned i = 0; i < operand_count(x); i++)
        if (shows_arithmetic(operand(x, i), seen)) return true;
    return false;
}

static Value must_hide(Value x) { return ir_i32(shows_arithmetic(x, &(Map){0})); }

void call_gradual_fmas(const Kernel *nam) {
    EACH_IN_MODULE(fma, nam->module) {
        if (!is_gradual(fma)) continue;
        unsigned first = shows_arithmetic(operand(fma, 1), &(Map){0});
        Value a = operand(fma, first), b = operand(fma, !first), c = operand(fma, 2);
        insert_before(fma);
        replace(fma, ir_call_to(LIBCALL_GRADUAL_FMAF, VALUES(a, b, c, must_hide(b), must_hide(c))));
    }
}
