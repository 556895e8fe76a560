/* Arithmetic that the processors have no vector instruction for, but that goes through a narrower type or through
 * doubles. The quotient of two 32-bit integers, rounded to a double, is still less than the next integer. */
#include "cpu/vectorize/widener.h"

#include "ir/build.h"

/* Idle lanes must not trap. */
static Value divide_exactly(Widener *w, Value division) {
    Value b = operand(division, 1), divisor = vector_of(w, b);
    int64_t number;
    if (w->mask.lanes && !(integer_constant(b, &number) && number > 0))
        divisor = ir_select(test_of(w->mask.lanes), divisor, splat(w, ir_like(b, 1)));
    return keep(w, ir_binary(opcode_of(division), vector_of(w, operand(division, 0)), divisor));
}

/* Wider operands must lie from 0 to INT32_MAX. */
static Value divide_as_doubles(Widener *w, Value division) {
    Type words = kept_type(w, i32), doubles = kept_type(w, f64), type = kept_type(w, type_of(division));
    bool is_signed = is_signed_division(division), is_unsigned_word = !is_signed && type == words;
    Value numbers[2], reals[2];
    for (unsigned i = 0; i < 2; i++) {
        Value vector = vector_of(w, operand(division, i));
        numbers[i] = is_signed ? ir_resize_signed(vector, words) : ir_resize(vector, words);
        reals[i] = ir_cast(is_unsigned_word ? LLVMUIToFP : LLVMSIToFP, numbers[i], doubles);
    }
    Value result = ir_cast(is_unsigned_word ? LLVMFPToUI : LLVMFPToSI, ir_binary(LLVMFDiv, reals[0], reals[1]), words);
    if (is_remainder(division)) result = ir_sub(numbers[0], ir_mul(result, numbers[1]));
    return ir_resize(result, type);
}

/* An i1: whether a 64-bit number lies from 0 to INT32_MAX in the active lanes. It may be false for no reason. */
static Value is_small(const Widener *w, Value number) {
    Shape s = shape_of(w->shapes, number);
    if (s.kind == SHAPE_EXACT && s.stride >= 0)
        return ir_compare(LLVMIntULE, ir_freeze(wide_of(w, number).scalar), ir_i64(INT32_MAX - s.stride * w->lanes));
    Value is_large = ir_compare(LLVMIntUGT, ir_freeze(vector_of(w, number)), splat(w, ir_i64(INT32_MAX)));
    return ir_not(any_lane(w, active_and(w, keep(w, is_large))));
}

/* LLVM divides by a constant with multiplications. */
Value widen_division(Widener *w, Value division) {
    Value a = operand(division, 0), b = operand(division, 1);
    if (LLVMIsAConstant(b) || type_of(a) == i1) return divide_exactly(w, division);
    if (bits_of(type_of(a)) <= 32) return divide_as_doubles(w, division);
    if (type_of(a) != i64) return divide_exactly(w, division);
    return widen_either(w, division, ir_and(is_small(w, a), is_small(w, b)), divide_as_doubles, divide_exactly);
}

static Value convert_directly(Widener *w, Value cast) {
    return keep(w, ir_cast(opcode_of(cast), vector_of(w, operand(cast, 0)), LLVMVectorType(type_of(cast), w->lanes)));
}

static Value convert_from_words(Widener *w, Value cast) {
    Value number = operand(cast, 0);
    Shape s = shape_of(w->shapes, number);
    Value words = s.kind == SHAPE_EXACT ? spread(w, ir_resize(wide_of(w, number).scalar, i32), s.stride)
                                        : ir_resize(vector_of(w, number), kept_type(w, i32));
    return ir_cast(LLVMSIToFP, words, kept_type(w, type_of(cast)));
}

/* AVX2 converts no 64-bit integers, and positions are such. */
Value widen_cast(Widener *w, Value cast) {
    Value from = operand(cast, 0);
    bool is_slow = (opcode_of(cast) == LLVMUIToFP || opcode_of(cast) == LLVMSIToFP) && type_of(from) == i64 &&
                   (!w->isa->has_mask_registers || shape_of(w->shapes, from).kind == SHAPE_EXACT);
    return is_slow ? widen_either(w, cast, is_small(w, from), convert_from_words, convert_directly)
                   : convert_directly(w, cast);
}
