/* sin, cos, tan and atan. An angle's magnitude is reduced by a multiple of pi/2: with three fused multiply-adds when it
 * is moderate (Cody and Waite), and with the bits of 2/pi that matter at its exponent otherwise (Payne and Hanek). */
#include "kernels.h"

/* The angle quadrant * pi/2 + rest, where |rest| <= pi/4. Only the quadrant's low two bits count. */
typedef struct {
    pair rest; /* only tan needs the low part */
    uint32_t quadrant;
} angle;

/* The word that starts `shift` bits into words[0]. */
INLINE word window(const word *words, int shift) {
    return words[0] << shift | words[1] >> 1 >> (REAL_BITS - 1 - shift);
}

INLINE angle reduce_huge(real x) {
    static const word two_over_pi[] = {TWO_OVER_PI_WORDS}; /* the first word is the whole part */
    unpacked u = unpack(x);
    unsigned first_bit = (unsigned)(u.exponent - FRACTION_BITS - 2 + REAL_BITS); /* earlier ones add whole turns */
    const word *words = two_over_pi + first_bit / REAL_BITS;
    int shift = (int)(first_bit % REAL_BITS);

    /* Quarter turns, with two bits before the point. */
    double_word turns = (double_word)(u.significand * window(words, shift)) << REAL_BITS;
    turns += (double_word)u.significand * window(words + 1, shift);
    turns += (double_word)u.significand * window(words + 2, shift) >> REAL_BITS;
    word sign = (word)(turns >> (REAL_BITS - 2)) & SIGN_BIT;
    uint32_t quadrant = (uint32_t)(turns >> (2 * REAL_BITS - 2)) + (sign != 0);

    /* No real is so close to a multiple of pi/2 that the fraction's high word is zero. */
    double_word fraction = sign ? -(turns << 2) : turns << 2;
    int zeros = leading_zeros((word)(fraction >> REAL_BITS) | 1);
    word radians = (word)((fraction << zeros >> REAL_BITS) * HALF_PI_BITS >> REAL_BITS);
    word tail = radians & (((word)1 << (REAL_BITS - PRECISION)) - 1);
    real unit = is_finite(x) ? flip_sign(power_of_two(1 - REAL_BITS - zeros), sign) : R(NAN);
    return (angle){ordered_sum((real)(radians - tail) * unit, (real)(uint32_t)tail * unit), quadrant};
}

/* For x >= 0. */
INLINE angle reduce(real x) {
    if (!LIKELY(x < PICK(0x1p17f, 0x1p40))) return reduce_huge(x);
    whole n = nearest_whole(x, R(M_2_PI));
    real exact = normal_fma(n.value, -HALF_PI, x);
    real high = normal_fma(n.value, -HALF_PI_LOWEST, normal_fma(n.value, -HALF_PI_LOW, exact));
    pair second = exact_product(n.value, -HALF_PI_LOW), sum = ordered_sum(exact, second.high);
    real low = normal_fma(n.value, -HALF_PI_LOWEST, (sum.high - high) + (sum.low + second.low));
    return (angle){{high, low}, n.low_bits};
}

INLINE real sine(angle a, uint32_t quarter_turns) {
    uint32_t quadrant = a.quadrant + quarter_turns;
    real r = a.rest.high, s = sin_near_zero(r), c = cos_near_zero(r);
    return flip_sign(quadrant & 1 ? c : s, (word)(quadrant & 2) << (REAL_BITS - 2));
}

real F(sin)(real x) { return keep_subnormal(x, flip_sign(sine(reduce(ABS(x)), 0), sign_of(x))); }
real F(cos)(real x) { return sine(reduce(ABS(x)), 1); }

void F(sincos)(real x, real *sin_x, real *cos_x) {
    angle a = reduce(ABS(x));
    *sin_x = keep_subnormal(x, flip_sign(sine(a, 0), sign_of(x)));
    *cos_x = sine(a, 1);
}

real F(tan)(real x) {
    angle a = reduce(ABS(x));
    real r = a.rest.high, z = r * r;
    pair t = ordered_sum(r, normal_fma(r * z, POLYNOMIAL(z, TAN_TERMS), normal_fma(a.rest.low, z, a.rest.low)));
    real size = a.quadrant & 1 ? pair_round(pair_divide((pair){-1, 0}, t)) : t.high;
    return keep_subnormal(x, flip_sign(size, sign_of(x)));
}

real F(atan2)(real y, real x) {
    bool is_steep = ABS(y) > ABS(x);
    real small = ABS(is_steep ? x : y), large = ABS(is_steep ? y : x);
    real q = is_infinite(small) && small == large ? 1 : small / (large == 0 ? 1 : large);
    real rest = normal_fma(q * (q * q), POLYNOMIAL(q * q, ATAN_TERMS), q);
    real quadrant = is_steep ? 1 : sign_of(x) ? 2 : 0;
    if (is_steep != (sign_of(x) != 0)) rest = -rest;
    real size = normal_fma(quadrant, HALF_PI, normal_fma(quadrant, HALF_PI_LOW, rest));
    return COPYSIGN(PICK(size < FLT_MIN, false) ? q : size, y); /* as keep_subnormal */
}

real F(atan)(real x) { return F(atan2)(x, 1); }
