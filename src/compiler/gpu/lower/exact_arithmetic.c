/* Calls the device library for the arithmetic that GPUs do inexactly or not at all: division, square root and fma
 * without the flag `afn`, division of integers wider than 32 bits, and conversions of 128-bit ones. Needs scalar code.
 */
#include "gpu/variant.h"

#include "analysis/float_bounds.h"
#include "ir/build.h"
#include "transform/utilities.h"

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

static bool may_fuse(Value product) {
    return opcode_of(product) == LLVMFMul && (LLVMGetFastMathFlags(product) & LLVMFastMathAllowContract) &&
           !LLVMGetNextUse(LLVMGetFirstUse(product));
}

/* NVIDIA's driver fuses nothing at a width for which the module asks for round-to-nearest. */
static Value fuse_doubles(Value sum) {
    bool subtracts = opcode_of(sum) == LLVMFSub;
    if (type_of(sum) != f64 || !(LLVMGetFastMathFlags(sum) & LLVMFastMathAllowContract)) return NULL;
    for (unsigned i = 0; i < 2; i++) {
        Value product = operand(sum, i), other = operand(sum, 1 - i);
        if (!may_fuse(product)) continue;
        Value factor = subtracts && i == 1 ? LLVMBuildFNeg(builder(), operand(product, 0), "") : operand(product, 0);
        if (subtracts && i == 0) other = LLVMBuildFNeg(builder(), other, "");
        return ir_call_to(INTRINSIC_NATIVE_FMA, VALUES(factor, operand(product, 1), other));
    }
    return NULL;
}

static Value float_root(Value x) { return ir_call_to(LIBCALL_ROOTF, VALUES(x, ir_i32(lower_bound(x) >= 0x1p-99))); }

/* A root that only this division uses has been replaced by now, and goes. */
static Value float_reciprocal(Value division) {
    Value root = operand(division, 1);
    if (!is_call_to(root, LIBCALL_ROOTF) || LLVMGetNextUse(LLVMGetFirstUse(root)))
        return call_for_type(LIBCALL_DIVF, LIBCALL_DIV, division, 2);
    insert_before(root);
    Value both = ir_call_to(LIBCALL_RECIPROCAL_ROOTF, arguments_of(root));
    replace(root, both);
    return both;
}

static Value exact_float(Value instruction) {
    if (opcode_of(instruction) == LLVMFAdd || opcode_of(instruction) == LLVMFSub) return fuse_doubles(instruction);
    if (opcode_of(instruction) == LLVMFDiv && !may_approximate(instruction) &&
        operand(instruction, 0) == LLVMConstReal(f32, 1))
        return float_reciprocal(instruction);
    if (opcode_of(instruction) == LLVMFPTrunc && type_of(instruction) == f16 && type_of(operand(instruction, 0)) == f64)
        return ir_cast(LLVMFPTrunc, ir_call_to(LIBCALL_NARROW_TO_ODD, VALUES(operand(instruction, 0))), f16);
    if (is_llvm_intrinsic(instruction, "fma") || is_llvm_intrinsic(instruction, "fmuladd"))
        return may_approximate(instruction) ? call_for_type(INTRINSIC_NATIVE_FMAF, INTRINSIC_NATIVE_FMA, instruction, 3)
                                            : call_for_type(LIBCALL_FMAF, LIBCALL_FMA, instruction, 3);
    if (opcode_of(instruction) == LLVMFDiv && !may_approximate(instruction))
        return call_for_type(LIBCALL_DIVF, LIBCALL_DIV, instruction, 2);
    if (is_llvm_intrinsic(instruction, "sqrt") && !may_approximate(instruction))
        return type_of(instruction) == f32 ? float_root(operand(instruction, 0))
                                           : call_for_type(LIBCALL_SQRTF, LIBCALL_SQRT, instruction, 1);
    return NULL;
}

static Value negate_if(Value test, Value number) {
    return ir_select(test, LLVMBuildNeg(builder(), number, ""), number);
}

static void push_halves(ValueList *arguments, Value number) {
    Value wide = ir_resize(number, integer_type(128));
    PUSH(*arguments, ir_resize(wide, i64));
    PUSH(*arguments, ir_resize(ir_lshr(wide, 64), i64));
}

/* Calls a function that stores 128-bit results, and returns one of them. */
static Value call_for_wide(Intrinsic function, ValueList arguments, int index, Type type) {
    Type wide = integer_type(128);
    Value results = ir_variable(LLVMArrayType2(wide, 2));
    PUSH(arguments, results);
    ir_call_to(function, arguments);
    return ir_resize(ir_load(wide, ir_offset_by(results, 16 * (int64_t)index), 8), type);
}

/* Granlund and Montgomery's multiplication by a rounded-up reciprocal of 65 bits. The divisor is at least 2. */
static Value divide_by_constant(Value number, uint64_t divisor) {
    __extension__ typedef unsigned __int128 U128;
    Type wide = integer_type(128);
    unsigned bits = 64 - (unsigned)__builtin_clzll(divisor - 1);
    uint64_t factor = (uint64_t)(((((U128)1 << bits) - divisor) << 64) / divisor) + 1;
    Value high = ir_resize(ir_lshr(ir_mul(ir_resize(number, wide), LLVMConstInt(wide, factor, false)), 64), i64);
    return ir_lshr(ir_add(high, ir_lshr(ir_sub(number, high), 1)), bits - 1);
}

/* NVIDIA's driver takes any two 64-bit remainders in an address for the same value, and calls a slow routine even for
 * a constant divisor. So no such division is left to it. */
static Value divide_64(Value a, Value b, bool wants_remainder) {
    uint64_t constant = LLVMIsAConstantInt(b) ? LLVMConstIntGetZExtValue(b) : 0;
    Value quotient = constant > 1 ? divide_by_constant(a, constant) : ir_call_to(LIBCALL_DIVIDE64, VALUES(a, b));
    return wants_remainder ? ir_sub(a, ir_mul(quotient, b)) : quotient;
}

static Value divide_unsigned(Value a, Value b, bool wants_remainder) {
    Type type = type_of(a);
    if (bits_of(type) <= 64) return ir_resize(divide_64(ir_resize(a, i64), ir_resize(b, i64), wants_remainder), type);
    ValueList arguments = {0};
    push_halves(&arguments, a);
    push_halves(&arguments, b);
    return call_for_wide(LIBCALL_DIVIDE128, arguments, wants_remainder, type);
}

static Value divide_wide(Value instruction, bool is_signed, bool wants_remainder) {
    Value a = operand(instruction, 0), b = operand(instruction, 1);
    if (!is_signed) return divide_unsigned(a, b, wants_remainder);
    Value a_negative = ir_is_negative(a), b_negative = ir_is_negative(b);
    Value result = divide_unsigned(negate_if(a_negative, a), negate_if(b_negative, b), wants_remainder);
    return negate_if(wants_remainder ? a_negative : ir_xor(a_negative, b_negative), result);
}

static Value wide_to_float(Value number, bool is_signed, Type to) {
    Value negative = is_signed ? ir_is_negative(number) : ir_int(i1, 0);
    ValueList arguments = {0};
    push_halves(&arguments, negate_if(negative, number));
    Value size = ir_call_to(to == f64 ? LIBCALL_U128_TO_DOUBLE : LIBCALL_U128_TO_FLOAT, arguments);
    return LLVMBuildFPCast(builder(), ir_select(negative, LLVMBuildFNeg(builder(), size, ""), size), to, "");
}

static Value float_to_wide(Value x, Type to) {
    bool is_double = type_of(x) == f64;
    if (!is_double) x = LLVMBuildFPCast(builder(), x, f32, "");
    ValueList arguments = {0};
    PUSH(arguments, ir_llvm_intrinsic("fabs", type_of(x), VALUES(x)));
    Value size = call_for_wide(is_double ? LIBCALL_DOUBLE_TO_U128 : LIBCALL_FLOAT_TO_U128, arguments, 0, to);
    return negate_if(ir_is_negative(ir_to_bits(x)), size);
}

static bool is_wide(Value value) { return is_integer(type_of(value)) && bits_of(type_of(value)) > 64; }

static bool may_round_twice(Value conversion) {
    Value number = operand(conversion, 0);
    return type_of(conversion) == f32 && bits_of(type_of(number)) > DBL_MANT_DIG &&
           !is_call_to(number, LIBCALL_SHORTEN_FOR_FLOAT);
}

static Value long_to_float(Value conversion) {
    bool is_signed = opcode_of(conversion) == LLVMSIToFP;
    Value number = (is_signed ? ir_resize_signed : ir_resize)(operand(conversion, 0), i64);
    return ir_cast(opcode_of(conversion), ir_call_to(LIBCALL_SHORTEN_FOR_FLOAT, VALUES(number, ir_i32(is_signed))),
                   f32);
}

static Value exact_operation(Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    Type type = type_of(instruction);
    if ((opcode == LLVMUIToFP || opcode == LLVMSIToFP) && is_wide(operand(instruction, 0)))
        return wide_to_float(operand(instruction, 0), opcode == LLVMSIToFP, type);
    if ((opcode == LLVMUIToFP || opcode == LLVMSIToFP) && may_round_twice(instruction))
        return long_to_float(instruction);
    if (is_float(type)) return exact_float(instruction);
    if ((opcode == LLVMFPToUI || opcode == LLVMFPToSI) && is_wide(instruction))
        return float_to_wide(operand(instruction, 0), type);
    if (!is_integer(type) || bits_of(type) <= 32) return NULL;
    if (opcode == LLVMUDiv || opcode == LLVMSDiv) return divide_wide(instruction, opcode == LLVMSDiv, false);
    if (opcode == LLVMURem || opcode == LLVMSRem) return divide_wide(instruction, opcode == LLVMSRem, true);
    return NULL;
}

void call_exact_arithmetic(Kernel *nam) {
    call_math_library(nam); /* The optimiser makes a few intrinsics of its own. */
    for (bool changed = true; changed;) {
        link_library(nam);
        call_gradual_fmas(nam);
        link_library(nam);
        changed = false;
        EACH_IN_MODULE(instruction, nam->module) {
            if (LLVMIsAPHINode(instruction)) continue;
            insert_before(instruction);
            Value exact = exact_operation(instruction);
            if (exact) replace(instruction, exact);
            changed |= exact != NULL;
        }
    }
}
