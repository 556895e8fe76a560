/* Lowers the operations on wide integers that GPUs lack or get wrong: division beyond 32 bits, and conversions between
 * floats and integers beyond 64. src/device/support/wide.c has the unsigned forms.
 *
 *     (int64_t)a / b   =>   q = __nam_divide64(|a|, |b|); (a < 0) != (b < 0) ? -q : q
 *
 * LLVM's code generator has expansions of its own, but they are 1.5 to 4 times as long, and branch more. */
#include "ir/build.h"
#include "transform/link_library.h"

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

static Value divide_wide(Value division) {
    Value a = operand(division, 0), b = operand(division, 1);
    bool wants_remainder = is_remainder(division);
    if (!is_signed_division(division)) return divide_unsigned(a, b, wants_remainder);
    Value a_negative = ir_is_negative(a), b_negative = ir_is_negative(b);
    Value result = divide_unsigned(negate_if(a_negative, a), negate_if(b_negative, b), wants_remainder);
    return negate_if(wants_remainder ? a_negative : ir_xor(a_negative, b_negative), result);
}

static Value wide_to_float(Value number, bool is_signed, Type to) {
    Value negative = is_signed ? ir_is_negative(number) : ir_int(i1, 0);
    ValueList arguments = {0};
    push_halves(&arguments, negate_if(negative, number));
    Value magnitude = ir_call_to(to == f64 ? LIBCALL_U128_TO_DOUBLE : LIBCALL_U128_TO_FLOAT, arguments);
    return LLVMBuildFPCast(builder(), ir_select(negative, LLVMBuildFNeg(builder(), magnitude, ""), magnitude), to, "");
}

static Value float_to_wide(Value x, Type to) {
    bool is_double = type_of(x) == f64;
    if (!is_double) x = LLVMBuildFPCast(builder(), x, f32, "");
    ValueList arguments = {0};
    PUSH(arguments, ir_llvm_intrinsic("fabs", type_of(x), VALUES(x)));
    Value magnitude = call_for_wide(is_double ? LIBCALL_DOUBLE_TO_U128 : LIBCALL_FLOAT_TO_U128, arguments, 0, to);
    return negate_if(ir_is_negative(ir_to_bits(x)), magnitude);
}

static bool is_wide(Value value) { return is_integer(type_of(value)) && bits_of(type_of(value)) > 64; }

static Value lower_operation(Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    Type type = type_of(instruction);
    if ((opcode == LLVMUIToFP || opcode == LLVMSIToFP) && is_wide(operand(instruction, 0)))
        return wide_to_float(operand(instruction, 0), opcode == LLVMSIToFP, type);
    if ((opcode == LLVMFPToUI || opcode == LLVMFPToSI) && is_wide(instruction))
        return float_to_wide(operand(instruction, 0), type);
    return is_division(instruction) && is_integer(type) && bits_of(type) > 32 ? divide_wide(instruction) : NULL;
}

void lower_wide_integers(Kernel *nam) { lower_to_library(nam, lower_operation); }
