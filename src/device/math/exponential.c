/* Exponentials, logarithms and pow. Each takes a power of two out of its argument or result and has one polynomial for
 * the rest. One unlikely branch holds the special values and the ends of the range. */
#include "kernels.h"

real F(exp)(real x) {
    whole n = nearest_whole(x, LOG2_E);
    return scale(exp_near_zero(normal_fma(n.value, -LN2_LOW, normal_fma(n.value, -LN2, x))), n);
}

real F(exp2)(real x) {
    whole n = nearest_whole(x, 1);
    return scale(POLYNOMIAL(x - n.value, 1, EXP2_TERMS), n);
}

real F(exp10)(real x) {
    whole n = nearest_whole(x, LOG2_10);
    return scale(POLYNOMIAL(normal_fma(n.value, -LOG10_2_LOW, normal_fma(n.value, -LOG10_2, x)), 1, EXP10_TERMS), n);
}

/* A special x gives a zero fraction, and its logarithm as the exponent. */
INLINE log_argument split(real x) {
    if (LIKELY(is_positive_normal(x))) return split_normal(x, 0);
    if (bits_of(x) - 1 < HIDDEN_BIT) return split_subnormal(x);
    return (log_argument){0, !magnitude_of(x) ? -R(INFINITY) : sign_of(x) ? R(NAN) : x};
}

/* log(1 + f) / f - 1 */
INLINE real log_excess(real f) { return f * POLYNOMIAL(f, LOG_TERMS); }

real F(log)(real x) {
    log_argument a = split(x);
    return normal_fma(a.exponent, LN2, normal_fma(a.fraction, log_excess(a.fraction), a.fraction));
}

real F(log2)(real x) {
    log_argument a = split(x);
    return a.exponent +
           normal_fma(a.fraction, LOG2_E, a.fraction * normal_fma(log_excess(a.fraction), LOG2_E, LOG2_E_LOW));
}

real F(log10)(real x) {
    log_argument a = split(x);
    real small =
        normal_fma(a.exponent, LOG10_2_LOW, a.fraction * normal_fma(log_excess(a.fraction), LOG10_E, LOG10_E_LOW));
    return is_finite(a.exponent) ? normal_fma(a.exponent, LOG10_2, normal_fma(a.fraction, LOG10_E, small)) : a.exponent;
}

/* The sign bit of x^y. */
INLINE word sign_of_power(real x, real y) { return ABS(y - 2 * TRUNC(y * R(0.5))) == 1 ? sign_of(x) : 0; }

/* Annex F's cases: x is zero, infinite or NaN, or y is not finite. */
INLINE real special_power(real x, real y) {
    if (x == 1 || y == 0) return 1;
    if (is_nan(x) || is_nan(y)) return R(NAN);
    if (x == -1) return 1;
    return from_bits(sign_of_power(x, y) | ((ABS(x) > 1) == (y > 0) ? INFINITY_BITS : 0));
}

real F(pow)(real x, real y) {
    log_argument base = split_normal(ABS(x), 0);
    word sign = 0;
    if (!LIKELY(is_positive_normal(x) && is_finite(y))) {
        if (!is_regular(x) || !is_finite(y)) return special_power(x, y);
        if (sign_of(x) && TRUNC(y) != y) return R(NAN);
        if (magnitude_of(x) < HIDDEN_BIT) base = split_subnormal(from_bits(magnitude_of(x)));
        sign = sign_of_power(x, y);
    }
    return flip_sign(exp_of_pair(pair_scale(log_as_pair(base), y)), sign);
}
