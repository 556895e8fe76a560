/* What the transcendental functions share: polynomials, sums of two reals, and the cores of exp and log.
 *
 * All of it is made of correctly rounded operations, so that every device gives the same bits, and uses no table. */
#ifndef NAM_DEVICE_MATH_KERNELS_H
#define NAM_DEVICE_MATH_KERNELS_H

#include "real.h"

#include "coefficients.h"

/* An fma whose result would be the same if a subnormal counted as zero, which is quicker on NVIDIA's GPUs. The pragma
 * sets a flag that means nothing else for an fma, and that namcc reads so. */
INLINE real normal_fma(real a, real b, real c) {
#pragma clang fp reciprocal(on)
    return FMA(a, b, c);
}

/* For a function that is x near zero, and whose `result` comes from normal_fma. No device flushes doubles there. */
INLINE real keep_subnormal(real x, real result) { return PICK(ABS(x) < FLT_MIN, false) ? x : result; }

/* No term is zero. */
INLINE real horner(real x, const real *terms, int count) {
    real sum = terms[count - 1];
#pragma unroll
    for (int i = count - 2; i >= 0; i--) sum = normal_fma(sum, x, terms[i]);
    return sum;
}

#define POLYNOMIAL(x, ...) horner(x, (const real[]){__VA_ARGS__}, sizeof((real[]){__VA_ARGS__}) / sizeof(real))

/* A number with about twice the precision: high + low, where low is much the smaller. */
typedef struct {
    real high, low;
} pair;

/* Exact if |a| >= |b|. */
INLINE pair ordered_sum(real a, real b) {
    real sum = a + b;
    return (pair){sum, (a - sum) + b};
}

INLINE pair exact_sum(real a, real b) {
    real sum = a + b, from_b = sum - a;
    return (pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

INLINE pair exact_product(real a, real b) {
    real product = a * b;
    return (pair){product, normal_fma(a, b, -product)};
}

INLINE real pair_round(pair a) { return a.high + a.low; }
INLINE pair pair_negate(pair a) { return (pair){-a.high, -a.low}; }

INLINE pair pair_add(pair a, pair b) {
    pair sum = exact_sum(a.high, b.high);
    return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

INLINE pair pair_scale(pair a, real b) {
    pair product = exact_product(a.high, b);
    return (pair){product.high, normal_fma(a.low, b, product.low)};
}

INLINE pair pair_multiply(pair a, pair b) {
    pair product = pair_scale(a, b.high);
    return (pair){product.high, normal_fma(a.high, b.low, product.low)};
}

/* 1/x to half a place and a trace, for an x far from the ends of the range. Cheaper than an exact division, as it needs
 * no slow path. Negating the exponent and the fraction together, as one integer, gives a start within 5%. */
INLINE real inverse(real x) {
    real r = from_bits(bits_of(1) + bits_of(R(0.9495)) - bits_of(x));
#pragma unroll
    for (int step = 0; step < 2; step++) {
        real e = normal_fma(-x, r, 1);
        r = normal_fma(r, normal_fma(e, e, e), r);
    }
    return PICK(r, normal_fma(r, normal_fma(-x, r, 1), r));
}

/* For a divisor that suits `inverse`. */
INLINE pair pair_divide(pair a, pair b) {
    real r = inverse(b.high), q = a.high * r;
    return (pair){q, r * normal_fma(-q, b.low, normal_fma(-q, b.high, a.high) + a.low)};
}

/* A whole number in both forms. `value` is meaningful below 2^(PRECISION - 2), and `low_bits` modulo 2^22. */
typedef struct {
    real value;
    uint32_t low_bits;
} whole;

/* The whole number nearest to x * factor. Adding the shifter leaves it in the low bits, with no conversion. */
INLINE whole nearest_whole(real x, real factor) {
    real shifter = R(1.5) * power_of_two(FRACTION_BITS);
    real shifted = normal_fma(x, factor, shifter);
    return (whole){shifted - shifter, (uint32_t)bits_of(shifted)};
}

/* p * 2^n for a p near 1, when the result is known to be normal. */
INLINE real scale_within_range(real p, whole n) { return from_bits(bits_of(p) + ((word)n.low_bits << FRACTION_BITS)); }

/* The same for any n. If n is huge or infinite, p may be anything. */
INLINE real scale(real p, whole n) {
    if (LIKELY(ABS(n.value) < -MIN_EXPONENT)) return scale_within_range(p, n);
    int exponent = (int32_t)(n.low_bits << 16) >> 16, half = exponent >> 1;
    real result = p * power_of_two(half) * power_of_two(exponent - half);
    return ABS(n.value) < -2 * MIN_EXPONENT ? result : n.value < 0 ? 0 : n.value + R(INFINITY);
}

/* e^r, for |r| <= ln(2) / 2. */
INLINE real exp_near_zero(real r) { return POLYNOMIAL(r, 1, 1, EXP_TERMS); }

/* The number 2^n (1 + linear + rest), with well under half a place of error. */
typedef struct {
    whole n;
    real linear, rest;
} exponential;

INLINE exponential exp_in_parts(pair x) {
    whole n = nearest_whole(x.high, LOG2_E);
    real high = normal_fma(n.value, -LN2, x.high), low = normal_fma(n.value, -LN2_LOW, x.low), r = high + low;
    return (exponential){n, high, normal_fma(r * r, POLYNOMIAL(r, EXP_TERMS), low)};
}

INLINE real round_exponential(exponential e) {
    pair sum = ordered_sum(1, e.linear);
    return scale(sum.high + (sum.low + e.rest), e.n);
}

/* A result that is representable comes out exact. */
INLINE real exp_of_pair(pair x) { return round_exponential(exp_in_parts(x)); }

/* The number (1 + fraction) * 2^exponent, where 1 + fraction lies between sqrt(1/2) and sqrt(2). */
typedef struct {
    real fraction, exponent;
} log_argument;

INLINE bool is_positive_normal(real x) { return bits_of(x) - HIDDEN_BIT < INFINITY_BITS - HIDDEN_BIT; }

/* For a positive normal x, which stands for x * 2^offset. */
INLINE log_argument split_normal(real x, int offset) {
    word excess = bits_of(x) - bits_of(R(M_SQRT1_2));
    int exponent = (int32_t)(excess >> (REAL_BITS - 32)) >> (FRACTION_BITS - (REAL_BITS - 32));
    return (log_argument){from_bits(bits_of(x) - (excess & -HIDDEN_BIT)) - 1, (real)(exponent + offset)};
}

/* A subnormal's bits count units of the least one. */
INLINE log_argument split_subnormal(real x) { return split_normal((real)bits_of(x), MIN_EXPONENT - FRACTION_BITS); }

/* The logarithm, with enough extra bits that exp_of_pair can take any multiple of it. With s = f / (2 + f),
 * log(1 + f) = 2 s + 2/3 s^3 + ..., and the first two terms are kept as pairs. */
INLINE pair log_as_pair(log_argument x) {
    real f = x.fraction, k = x.exponent, r = inverse(2 + f);
    real s = f * r, s_low = normal_fma(-s, f, normal_fma(-2, s, f)) * r;
    pair square = exact_product(s, s), cube = pair_scale(square, s);
    real z = square.high;

    real series = normal_fma(cube.high, TWO_THIRDS, 2 * s);
    real low = normal_fma(cube.high, TWO_THIRDS, 2 * s - series);
    low = normal_fma(cube.low, TWO_THIRDS, low);
    low = normal_fma(2 * s_low, normal_fma(z, z, z) + 1, low);
    real total = normal_fma(k, LN2, series);
    low = normal_fma(k, LN2_LOW, low + (normal_fma(k, LN2, -total) + series));
    return ordered_sum(total, normal_fma(cube.high, normal_fma(z, POLYNOMIAL(z, ATANH_TERMS), TWO_THIRDS_LOW), low));
}

/* For |r| <= pi / 4. */
INLINE real sin_near_zero(real r) { return normal_fma(r * (r * r), POLYNOMIAL(r * r, SIN_TERMS), r); }
INLINE real cos_near_zero(real r) { return POLYNOMIAL(r * r, 1, COS_TERMS); }

#endif
