/* Calls the device library for the arithmetic that GPUs do inexactly or not at all: division, square root and fma
 * without the flag `afn`, and the long operations on 128-bit integers. Needs scalar code. */
#include "lower/lower.h"

#include "ir/build.h"
#include "passes/passes.h"

static bool may_approximate(Value instruction) { return LLVMGetFastMathFlags(instruction) & LLVMFastMathApproxFunc; }

/* Halves go through float, which has enough bits for rounding twice to do no harm. */
static Value call_for_type(const char *name, Value instruction, unsigned count) {
    Type type = type_of(instruction), working = type == f64 ? f64 : f32;
    value_list arguments = {0};
    for (unsigned i = 0; i < count; i++)
        PUSH(arguments, LLVMBuildFPCast(builder(), operand(instruction, i), working, ""));
    Value result = ir_call_pure(format("%s%s", name, working == f64 ? "" : "f"), working, arguments);
    return LLVMBuildFPCast(builder(), result, type, "");
}

static Value exact_float(Value instruction) {
    if (opcode_of(instruction) == LLVMFPTrunc && type_of(instruction) == f16 && type_of(operand(instruction, 0)) == f64)
        return ir_cast(LLVMFPTrunc, ir_call_pure("__nam_narrow_to_odd", f32, VALUES(operand(instruction, 0))), f16);
    if (is_intrinsic(instruction, "fma") || is_intrinsic(instruction, "fmuladd"))
        return call_for_type(may_approximate(instruction) ? "__nam_native_fma" : "__nam_fma", instruction, 3);
    if (opcode_of(instruction) == LLVMFDiv && !may_approximate(instruction))
        return call_for_type("__nam_div", instruction, 2);
    if (is_intrinsic(instruction, "sqrt") && !may_approximate(instruction))
        return call_for_type("__nam_sqrt", instruction, 1);
    return NULL;
}

static Value negate_if(Value test, Value number) {
    return ir_select(test, LLVMBuildNeg(builder(), number, ""), number);
}
static Value is_below_zero(Value number, bool is_signed) { return is_signed ? ir_is_negative(number) : ir_int(i1, 0); }

static void push_halves(value_list *arguments, Value number) {
    Value wide = ir_resize(number, integer_type(128));
    PUSH(*arguments, ir_resize(wide, i64));
    PUSH(*arguments, ir_resize(ir_lshr(wide, 64), i64));
}

/* Calls a function that stores 128-bit results, and returns one of them. */
static Value call_for_wide(const char *name, value_list arguments, int index, Type type) {
    Type wide = integer_type(128);
    Value results = ir_variable(LLVMArrayType2(wide, 2));
    PUSH(arguments, results);
    ir_call_named(name, void_type, arguments);
    return ir_resize(ir_load(wide, ir_offset_by(results, 16 * (int64_t)index), 8), type);
}

static Value divide_wide(Value instruction, bool is_signed, bool wants_remainder) {
    Value a = operand(instruction, 0), b = operand(instruction, 1);
    Value a_negative = is_below_zero(a, is_signed), b_negative = is_below_zero(b, is_signed);
    value_list arguments = {0};
    push_halves(&arguments, negate_if(a_negative, a));
    push_halves(&arguments, negate_if(b_negative, b));
    Value result = call_for_wide("__nam_divide128", arguments, wants_remainder, type_of(instruction));
    return negate_if(wants_remainder ? a_negative : ir_xor(a_negative, b_negative), result);
}

static Value wide_to_float(Value number, bool is_signed, Type to) {
    Value negative = is_below_zero(number, is_signed);
    value_list arguments = {0};
    push_halves(&arguments, negate_if(negative, number));
    Value size =
        ir_call_pure(to == f64 ? "__nam_u128_to_double" : "__nam_u128_to_float", to == f64 ? f64 : f32, arguments);
    return LLVMBuildFPCast(builder(), ir_select(negative, LLVMBuildFNeg(builder(), size, ""), size), to, "");
}

static Value float_to_wide(Value x, Type to) {
    bool is_double = type_of(x) == f64;
    if (!is_double) x = LLVMBuildFPCast(builder(), x, f32, "");
    value_list arguments = {0};
    PUSH(arguments, ir_intrinsic("fabs", type_of(x), VALUES(x)));
    Value size = call_for_wide(is_double ? "__nam_double_to_u128" : "__nam_float_to_u128", arguments, 0, to);
    return negate_if(ir_is_negative(ir_to_bits(x)), size);
}

static bool is_wide(Value value) { return is_integer(type_of(value)) && bits_of(type_of(value)) > 64; }

static Value exact_operation(Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    Type type = type_of(instruction);
    if ((opcode == LLVMUIToFP || opcode == LLVMSIToFP) && is_wide(operand(instruction, 0)))
        return wide_to_float(operand(instruction, 0), opcode == LLVMSIToFP, type);
    if (is_float(type)) return exact_float(instruction);
    if (!is_wide(instruction)) return NULL;
    if (opcode == LLVMFPToUI || opcode == LLVMFPToSI) return float_to_wide(operand(instruction, 0), type);
    if (opcode == LLVMUDiv || opcode == LLVMSDiv) return divide_wide(instruction, opcode == LLVMSDiv, false);
    if (opcode == LLVMURem || opcode == LLVMSRem) return divide_wide(instruction, opcode == LLVMSRem, true);
    return NULL;
}

void call_exact_arithmetic(kernel *nam) {
    call_math_library(nam->module); /* The optimiser makes a few intrinsics of its own. */
    for (bool changed = true; changed;) {
        link_library(nam->module, nam->library);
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
