/* Calls the device library for the floating-point operations that GPUs do not round correctly: division, square root
 * and fma, unless they have the flag `afn`, and the conversions that a driver would round twice.
 *
 *     a / b   =>   __nam_divf(a, b)
 *
 * docs/internals/numerics.md says how the library gets exact results. */
#include "analysis/address.h"
#include "analysis/float_bounds.h"
#include "ir/build.h"
#include "transform/link_library.h"

#include <float.h>

static bool may_approximate(Value instruction) { return LLVMGetFastMathFlags(instruction) & LLVMFastMathApproxFunc; }

/* Halves go through float, which has enough bits for rounding twice to do no harm. */
static Value call_for_type(Intrinsic of_floats, Intrinsic of_doubles, Value instruction, unsigned count) {
    Type type = type_of(instruction), working = type == f64 ? f64 : f32;
    ValueList arguments = {0};
    for (unsigned i = 0; i < count; i++)
        PUSH(arguments, LLVMBuildFPCast(builder(), operand(instruction, i), working, ""));
    Value result = ir_call_to(working == f64 ? of_doubles : of_floats, arguments);
    return LLVMBuildFPCast(builder(), result, type, "");
}

static Value float_root(Value x) { return ir_call_to(LIBCALL_ROOTF, VALUES(x, ir_i32(lower_bound(x) >= 0x1p-99))); }

/* 1 / sqrtf(x) is one call, if nothing else uses the root. The root has been lowered by now. */
static Value float_reciprocal(Value division) {
    Value root = operand(division, 1);
    if (!is_call_to(root, LIBCALL_ROOTF) || LLVMGetNextUse(LLVMGetFirstUse(root)))
        return call_for_type(LIBCALL_DIVF, LIBCALL_DIV, division, 2);
    insert_before(root);
    Value both = ir_call_to(LIBCALL_RECIPROCAL_ROOTF, arguments_of(root));
    replace(root, both);
    return both;
}

/* Whether an fma must keep subnormals, for gradual underflow. The device library marks with `arcp` those that cannot
 * meet any. */
static bool is_gradual_fma(Value x) {
    return is_llvm_intrinsic(x, "fma") && type_of(x) == f32 &&
           !(LLVMGetFastMathFlags(x) & (LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal));
}

/* Whether a driver might see the arithmetic behind a value, once it has unrolled loops and forwarded stores. */
static bool shows_arithmetic(Value x, Map *seen) {
    if (LLVMIsAConstant(x) || is_gradual_fma(x) || is_call_to(x, LIBCALL_GRADUAL_FMAF) || !set_add(seen, x))
        return false;
    if (LLVMIsALoadInst(x)) return LLVMIsAAllocaInst(sum_of_address(address_of(x)).base);
    if (!LLVMIsAPHINode(x) && opcode_of(x) != LLVMFNeg) return true;
    for (unsigned i = 0; i < operand_count(x); i++)
        if (shows_arithmetic(operand(x, i), seen)) return true;
    return false;
}

static bool must_hide(Value x) { return shows_arithmetic(x, &(Map){0}); }

/* NVIDIA's driver would reassociate this call with the arithmetic behind its operands, so the library hides them, at
 * the cost of an instruction each. It always hides the first factor, and is told which of the others need it. */
static Value call_gradual_fma(Value fma) {
    unsigned first = must_hide(operand(fma, 1));
    Value a = operand(fma, first), b = operand(fma, !first), c = operand(fma, 2);
    return ir_call_to(LIBCALL_GRADUAL_FMAF, VALUES(a, b, c, ir_i32(must_hide(b)), ir_i32(must_hide(c))));
}

/* A driver may convert an integer to float by way of double, and a double to half by way of float. */
static Value round_once(Value conversion) {
    Value from = operand(conversion, 0);
    LLVMOpcode opcode = opcode_of(conversion);
    if (opcode == LLVMFPTrunc && type_of(conversion) == f16 && type_of(from) == f64)
        return ir_cast(opcode, ir_call_to(LIBCALL_NARROW_TO_ODD, VALUES(from)), f16);
    if (opcode == LLVMFPTrunc || type_of(conversion) != f32 || bits_of(type_of(from)) <= DBL_MANT_DIG ||
        is_call_to(from, LIBCALL_SHORTEN_FOR_FLOAT))
        return NULL;
    Value number = (opcode == LLVMSIToFP ? ir_resize_signed : ir_resize)(from, i64);
    return ir_cast(opcode, ir_call_to(LIBCALL_SHORTEN_FOR_FLOAT, VALUES(number, ir_i32(opcode == LLVMSIToFP))), f32);
}

static Value lower_operation(Value x) {
    if (!is_float(type_of(x))) return NULL;
    LLVMOpcode opcode = opcode_of(x);
    if (opcode == LLVMUIToFP || opcode == LLVMSIToFP || opcode == LLVMFPTrunc) return round_once(x);
    if (is_gradual_fma(x)) return call_gradual_fma(x);
    if (is_llvm_intrinsic(x, "fma") || is_llvm_intrinsic(x, "fmuladd"))
        return may_approximate(x) ? call_for_type(INTRINSIC_NATIVE_FMAF, INTRINSIC_NATIVE_FMA, x, 3)
                                  : call_for_type(LIBCALL_FMAF, LIBCALL_FMA, x, 3);
    if (opcode == LLVMFDiv && !may_approximate(x))
        return operand(x, 0) == LLVMConstReal(f32, 1) ? float_reciprocal(x)
                                                      : call_for_type(LIBCALL_DIVF, LIBCALL_DIV, x, 2);
    if (is_llvm_intrinsic(x, "sqrt") && !may_approximate(x))
        return type_of(x) == f32 ? float_root(operand(x, 0)) : call_for_type(LIBCALL_SQRTF, LIBCALL_SQRT, x, 1);
    return NULL;
}

/* Not a reciprocal, which needs no branch, nor a division by a constant, which needs no estimate. */
static bool is_general_division(Value x) {
    return opcode_of(x) == LLVMFDiv && type_of(x) == f32 && !may_approximate(x) &&
           operand(x, 0) != LLVMConstReal(f32, 1) && !LLVMIsAConstant(operand(x, 1));
}

/* The library's division is the faster one, but each has its own copy of the code for rare cases. With many, that
 * overflows the instruction cache. The mode in which NVIDIA's driver divides exactly spoils fmaf and the estimates. */
void plan_divisions(Kernel *nam) {
    enum { MANY_DIVISORS = 16 };
    Map divisors = {0};
    EACH_IN_MODULE(x, nam->module) {
        if (is_gradual_fma(x) || is_call_to(x, INTRINSIC_NATIVE_DIVF)) return;
        if (is_general_division(x)) set_add(&divisors, operand(x, 1));
    }
    if (divisors.count >= MANY_DIVISORS && !nam->signature->is_fast) nam->flags |= NAM_DIVIDES_OFTEN;
}

static Value lower_compactly(Value x) {
    return is_general_division(x) ? ir_call_to(LIBCALL_COMPACT_DIVF, VALUES(operand(x, 0), operand(x, 1)))
                                  : lower_operation(x);
}

void call_exact_arithmetic(Kernel *nam) {
    lower_to_library(nam, nam->flags & NAM_DIVIDES_OFTEN ? lower_compactly : lower_operation);
}
