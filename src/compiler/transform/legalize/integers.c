/* Integer promotion and expansion: arithmetic of any width, computed with 32 and 64 bits. */
#include "support/bug.h"
#include "transform/legalize/parts.h"

Integer integer_of_parts(Type type, ValueList parts) {
    return (Integer){bits_of(type), type == i1 ? only(ir_resize(parts.at[0], i32)) : parts};
}

ValueList parts_of_integer(Integer number) {
    return number.bits == 1 ? only(ir_is_nonzero(number.limbs.at[0])) : number.limbs;
}

Integer integer_of_bits(Value scalar) {
    unsigned bits = bits_of(type_of(scalar));
    return (Integer){bits, only(ir_resize(ir_to_bits(scalar), limb_type(bits)))};
}

Value scalar_of_bits(Integer bits, Type type) {
    return ir_from_bits(ir_resize(bits.limbs.at[0], integer_type(bits_of(type))), type);
}

static ValueList new_limbs(size_t count) { return (ValueList){NEW_ARRAY(Value, count), count, count}; }
static unsigned spare_bits(unsigned bits) { return limb_count(bits) * bits_of(limb_type(bits)) - bits; }

Integer integer_from_limbs(unsigned bits, ValueList limbs) {
    Type type = limb_type(bits);
    Value *top = &limbs.at[limbs.count - 1];
    if (spare_bits(bits)) *top = ir_and(*top, ir_low_bits(type, bits_of(type) - spare_bits(bits)));
    return (Integer){bits, limbs};
}

/* A copy of the limbs; if `is_signed`, the spare bits repeat the sign. */
static ValueList extended(Integer a, bool is_signed) {
    ValueList limbs = append(NO_VALUES, a.limbs);
    Value *top = &limbs.at[limbs.count - 1];
    if (is_signed) *top = ir_ashr(ir_shl(*top, spare_bits(a.bits)), spare_bits(a.bits));
    return limbs;
}

Value integer_scalar(Integer a, bool is_signed) {
    if (a.limbs.count != 1) bug("an integer of %u bits where at most 64 can be", a.bits);
    return extended(a, is_signed).at[0];
}

/* The limb that extends a number above its top limb. */
static Value fill_above(Value top, bool is_signed) { return is_signed ? ir_ashr(top, 63) : ir_i64(0); }

Integer integer_resize(Integer a, unsigned bits, bool is_signed) {
    ValueList from = extended(a, is_signed), to = new_limbs(limb_count(bits));
    for (size_t i = 0; i < to.count; i++) {
        if (i < from.count)
            to.at[i] = (is_signed ? ir_resize_signed : ir_resize)(from.at[i], limb_type(bits));
        else
            to.at[i] = fill_above(to.at[from.count - 1], is_signed);
    }
    return bits > a.bits && !is_signed ? (Integer){bits, to} : integer_from_limbs(bits, to);
}

static Value is_below(Value a, Value b) { return ir_resize(ir_compare(LLVMIntULT, a, b), i64); }

static ValueList add_limbs(ValueList a, ValueList b, bool subtracts) {
    ValueList sum = new_limbs(a.count);
    Value carry = ir_i64(0);
    for (size_t i = 0; i < a.count; i++) {
        Value partial = subtracts ? ir_sub(a.at[i], b.at[i]) : ir_add(a.at[i], b.at[i]);
        sum.at[i] = subtracts ? ir_sub(partial, carry) : ir_add(partial, carry);
        carry = subtracts ? ir_or(is_below(a.at[i], b.at[i]), is_below(partial, carry))
                          : ir_or(is_below(partial, a.at[i]), is_below(sum.at[i], carry));
    }
    return sum;
}

/* From 32-bit halves: some NVIDIA drivers get OpUMulExtended wrong at 64 bits. */
static Value high_product(Value a, Value b) {
    Value low_half = ir_i64(UINT32_MAX);
    Value a0 = ir_and(a, low_half), a1 = ir_lshr(a, 32), b0 = ir_and(b, low_half), b1 = ir_lshr(b, 32);
    Value middle = ir_add(ir_mul(a1, b0), ir_lshr(ir_mul(a0, b0), 32));
    Value other = ir_add(ir_mul(a0, b1), ir_and(middle, low_half));
    return ir_add(ir_mul(a1, b1), ir_add(ir_lshr(middle, 32), ir_lshr(other, 32)));
}

static ValueList multiply_limbs(ValueList a, ValueList b) {
    ValueList product = new_limbs(a.count);
    for (size_t i = 0; i < a.count; i++) product.at[i] = ir_i64(0);
    for (size_t i = 0; i < a.count; i++) {
        Value carry = ir_i64(0);
        for (size_t j = 0; i + j < a.count; j++) {
            Value low = ir_mul(a.at[i], b.at[j]), partial = ir_add(product.at[i + j], low);
            product.at[i + j] = ir_add(partial, carry);
            if (i + j + 1 == a.count) break;
            Value overflow = ir_add(is_below(partial, low), is_below(product.at[i + j], carry));
            carry = ir_add(high_product(a.at[i], b.at[j]), overflow);
        }
    }
    return product;
}

/* Whole limbs move in steps of powers of two, and then bits move between neighbours. */
static ValueList shift_limbs(ValueList limbs, Value amount, LLVMOpcode opcode) {
    bool left = opcode == LLVMShl;
    size_t count = limbs.count;
    Value fill = fill_above(limbs.at[count - 1], opcode == LLVMAShr);
    Value *ordered = NEW_ARRAY(Value, count + 1); /* Bits move towards index 0. */
    for (size_t i = 0; i < count; i++) ordered[i] = limbs.at[left ? count - 1 - i : i];
    ordered[count] = fill;
    for (size_t step = 1; step < count; step *= 2) {
        Value moves = ir_is_nonzero(ir_and(amount, ir_i64((int64_t)step * 64)));
        for (size_t i = 0; i < count; i++) ordered[i] = ir_select(moves, ordered[MIN(i + step, count)], ordered[i]);
    }
    Value by = ir_and(amount, ir_i64(63)), rest = ir_sub(ir_i64(64), by);
    for (size_t i = 0; i < count; i++) {
        Value moved = ir_or(ir_binary(left ? LLVMShl : LLVMLShr, ordered[i], by),
                            ir_binary(left ? LLVMLShr : LLVMShl, ordered[i + 1], rest));
        limbs.at[left ? count - 1 - i : i] = ir_select(ir_is_zero(by), ordered[i], moved);
    }
    return limbs;
}

Integer integer_binary(LLVMOpcode opcode, Integer a, Integer b) {
    bool divides_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    bool is_bitwise = opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor;
    ValueList limbs = extended(a, divides_signed || opcode == LLVMAShr), other = extended(b, divides_signed);
    if (limbs.count == 1 || is_bitwise)
        for (size_t i = 0; i < limbs.count; i++) limbs.at[i] = ir_binary(opcode, limbs.at[i], other.at[i]);
    else if (opcode == LLVMAdd || opcode == LLVMSub)
        limbs = add_limbs(limbs, other, opcode == LLVMSub);
    else if (opcode == LLVMMul)
        limbs = multiply_limbs(limbs, other);
    else if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
        limbs = shift_limbs(limbs, other.at[0], opcode);
    else
        bug("a division of %u bits", a.bits);
    bool stays_in_range = is_bitwise || opcode == LLVMLShr || opcode == LLVMUDiv || opcode == LLVMURem;
    return stays_in_range ? (Integer){a.bits, limbs} : integer_from_limbs(a.bits, limbs);
}

/* The highest limb that differs decides; only the top one has a sign. */
Value integer_compare(LLVMIntPredicate predicate, Integer a, Integer b) {
    bool is_signed = predicate >= LLVMIntSGT;
    LLVMIntPredicate without_sign = is_signed ? predicate - (LLVMIntSGT - LLVMIntUGT) : predicate;
    ValueList x = extended(a, is_signed), y = extended(b, is_signed);
    Value answer = NULL;
    for (size_t i = 0; i < x.count; i++) {
        Value here = ir_compare(i + 1 == x.count ? predicate : without_sign, x.at[i], y.at[i]);
        answer = answer ? ir_select(ir_compare(LLVMIntEQ, x.at[i], y.at[i]), answer, here) : here;
    }
    return answer;
}
