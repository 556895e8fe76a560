/* Follows sums, products and a few intrinsics back to constants. */
#include "analysis/float_bounds.h"

#include "kernel/kernel.h"

#include <math.h>

enum { MAX_DEPTH = 6 };

static double bound_within(Value x, int depth);

static double bound_of_operand(Value user, unsigned index, int depth) {
    return bound_within(operand(user, index), depth - 1);
}

/* Of the first two operands. It tells only the sign, since a product may underflow. */
static double bound_of_product(Value x, int depth) {
    bool is_square = operand(x, 0) == operand(x, 1);
    return is_square || MIN(bound_of_operand(x, 0, depth), bound_of_operand(x, 1, depth)) >= 0 ? 0 : -INFINITY;
}

/* Only bounds of 0 or more count, so that no sum cancels. */
static double bound_within(Value x, int depth) {
    LLVMBool is_inexact;
    if (LLVMIsAConstantFP(x)) {
        double constant = LLVMConstRealGetDouble(x, &is_inexact);
        return constant >= 0 && isfinite(constant) ? constant : -INFINITY;
    }
    if (!depth) return -INFINITY;
    if (opcode_of(x) == LLVMFAdd) return bound_of_operand(x, 0, depth) + bound_of_operand(x, 1, depth);
    if (opcode_of(x) == LLVMFMul) return bound_of_product(x, depth);
    if (is_llvm_intrinsic(x, "fma") || is_llvm_intrinsic(x, "fmuladd") || is_call_to(x, LIBCALL_GRADUAL_FMAF))
        return bound_of_product(x, depth) + bound_of_operand(x, 2, depth);
    if (is_llvm_intrinsic(x, "maxnum") && LLVMIsAConstantFP(operand(x, 1))) return bound_of_operand(x, 1, depth);
    return is_llvm_intrinsic(x, "fabs") || opcode_of(x) == LLVMUIToFP || is_call_to(x, LIBCALL_ROOTF) ? 0 : -INFINITY;
}

double lower_bound(Value x) { return bound_within(x, MAX_DEPTH); }
