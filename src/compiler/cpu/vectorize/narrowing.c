/* Narrowing: arithmetic for which the processors have no vector instruction goes through 32-bit integers or doubles,
 * where a test shows that the values fit.
 *
 *     a / b    =>    (int)((double)a / (double)b)            (float)i64    =>    fits ? (float)(int)i64 : (float)i64
 *
 * The quotient of two 32-bit integers, rounded to a double, is still less than the next integer. */
#include "cpu/vectorize/gang_builder.h"

/* Idle lanes must not trap. */
static Value divide_exactly(GangBuilder *g, Value division) {
    Value b = operand(division, 1), divisor = vector_of(g, b);
    int64_t number;
    if (g->mask.lanes && !(integer_constant(b, &number) && number > 0))
        divisor = ir_select(demote(g->mask.lanes), divisor, splat(g, ir_like(b, 1)));
    return promote(g, ir_binary(opcode_of(division), vector_of(g, operand(division, 0)), divisor));
}

/* Wider operands must lie from 0 to INT32_MAX. */
static Value divide_as_doubles(GangBuilder *g, Value division) {
    Type words = vector_type(g, i32), doubles = vector_type(g, f64), type = vector_type(g, type_of(division));
    bool is_signed = is_signed_division(division), is_unsigned_word = !is_signed && type == words;
    Value numbers[2], reals[2];
    for (unsigned i = 0; i < 2; i++) {
        Value vector = vector_of(g, operand(division, i));
        numbers[i] = is_signed ? ir_resize_signed(vector, words) : ir_resize(vector, words);
        reals[i] = ir_cast(is_unsigned_word ? LLVMUIToFP : LLVMSIToFP, numbers[i], doubles);
    }
    Value result = ir_cast(is_unsigned_word ? LLVMFPToUI : LLVMFPToSI, ir_binary(LLVMFDiv, reals[0], reals[1]), words);
    if (is_remainder(division)) result = ir_sub(numbers[0], ir_mul(result, numbers[1]));
    return ir_resize(result, type);
}

/* An i1: whether a 64-bit number lies from 0 to INT32_MAX in the active lanes. It may be false for no reason. */
static Value is_small(const GangBuilder *g, Value number) {
    Shape s = shape_of(g->shapes, number);
    if (s.kind == SHAPE_EXACT && s.stride >= 0)
        return ir_compare(LLVMIntULE, ir_freeze(scalar_of(g, number)), ir_i64(INT32_MAX - s.stride * g->lanes));
    Value is_large = ir_compare(LLVMIntUGT, ir_freeze(vector_of(g, number)), splat(g, ir_i64(INT32_MAX)));
    return ir_not(any_lane(g, active_and(g, promote(g, is_large))));
}

/* LLVM divides by a constant with multiplications. */
Value vectorize_division(GangBuilder *g, Value division) {
    Value a = operand(division, 0), b = operand(division, 1);
    if (!g->shapes->code->plan.narrowing || LLVMIsAConstant(b) || type_of(a) == i1) return divide_exactly(g, division);
    if (bits_of(type_of(a)) <= 32) return divide_as_doubles(g, division);
    if (type_of(a) != i64) return divide_exactly(g, division);
    return emit_either(g, division, ir_and(is_small(g, a), is_small(g, b)), divide_as_doubles, divide_exactly);
}

/* For NEON, LLVM 19 would convert a 64-bit integer to a double first, and so round twice. */
static Value convert_directly(GangBuilder *g, Value cast) {
    bool is_from_integer = opcode_of(cast) == LLVMUIToFP || opcode_of(cast) == LLVMSIToFP;
    if (is_from_integer && type_of(operand(cast, 0)) == i64 && type_of(cast) == f32 && !is_x86(module_of(cast)))
        return run_each_lane(g, cast);
    return promote(g,
                   ir_cast(opcode_of(cast), vector_of(g, operand(cast, 0)), LLVMVectorType(type_of(cast), g->lanes)));
}

static Value convert_from_words(GangBuilder *g, Value cast) {
    Value number = operand(cast, 0);
    Shape s = shape_of(g->shapes, number);
    Value words = s.kind == SHAPE_EXACT ? strided_vector(g, ir_resize(scalar_of(g, number), i32), s.stride)
                                        : ir_resize(vector_of(g, number), vector_type(g, i32));
    return ir_cast(LLVMSIToFP, words, vector_type(g, type_of(cast)));
}

/* AVX2 cannot convert 64-bit integers, such as positions. */
Value vectorize_cast(GangBuilder *g, Value cast) {
    Value from = operand(cast, 0);
    bool is_slow = (opcode_of(cast) == LLVMUIToFP || opcode_of(cast) == LLVMSIToFP) && type_of(from) == i64 &&
                   (!g->isa->has_mask_registers || is_exact(g->shapes, from));
    if (!is_slow || !g->shapes->code->plan.narrowing) return convert_directly(g, cast);
    return emit_either(g, cast, is_small(g, from), convert_from_words, convert_directly);
}
