/* The gamma functions, from Stirling's series. The logarithm reaches the hundreds, so it is carried as a pair. */
#include "kernels.h"

real clc_lgamma(real x) __asm__("_Z6lgamma" PICK("f", "d"));

enum { STIRLING_START = 8 };

INLINE pair log_of_pair(pair x) {
    return pair_add(log_as_pair(split_normal(x.high, 0)), (pair){x.low * inverse(x.high), 0});
}

/* log(gamma(z)), for z >= STIRLING_START. */
INLINE pair stirling(pair z) {
    real u = inverse(z.high);
    pair sum = pair_multiply(pair_add(z, (pair){R(-0.5), 0}), log_of_pair(z));
    sum = pair_add(sum, pair_negate(z));
    return pair_add(sum, (pair){LN_ROOT_TWO_PI, normal_fma(u, POLYNOMIAL(u * u, STIRLING_TERMS), LN_ROOT_TWO_PI_LOW)});
}

/* |sin(pi x)| / pi */
INLINE real reflection_factor(real x) {
    real f = ABS(x - RINT(x)), pi = 2 * HALF_PI;
    if (f > R(0.25)) return cos_near_zero(pi * (R(0.5) - f)) * R(M_1_PI);
    real z = (pi * f) * (pi * f);
    return normal_fma(f * z, POLYNOMIAL(z, SIN_TERMS), f);
}

INLINE bool is_pole(real x) { return x <= 0 && x == TRUNC(x); }
INLINE bool is_tiny(real x) { return ABS(x) < power_of_two(-PRECISION - 1); }

/* The sign bit of gamma(x), away from the poles. */
INLINE word sign_of_gamma(real x) { return sign_of(x) && ((uint64_t)-x & 1) == 0 ? SIGN_BIT : 0; }

/* log |gamma(x)| with a tiny absolute error, for an x that is neither huge, tiny nor a pole:
 * gamma(a) = gamma(z) / (a (a + 1) ... (z - 1)), and gamma(-a) = -pi / (a sin(pi a) gamma(a)). */
INLINE pair log_gamma(real x) {
    pair z = {ABS(x), 0}, product = {1, 0};
    while (z.high < STIRLING_START) {
        product = pair_multiply(product, z);
        z = pair_add(z, (pair){1, 0});
    }
    if (x < 0) product = pair_divide(product, exact_product(-x, reflection_factor(x)));
    pair logarithm = pair_add(stirling(z), pair_negate(log_of_pair(product)));
    return x < 0 ? pair_negate(logarithm) : logarithm;
}

real F(tgamma)(real x) {
    if (is_tiny(x)) return 1 / x;
    if (is_nan(x) || is_pole(x)) return R(NAN);
    return flip_sign(x > 256 ? R(INFINITY) : exp_of_pair(log_gamma(x)), sign_of_gamma(x));
}

/* libclc's keeps its relative accuracy at the zeros 1 and 2, but not for negative arguments. */
real F(lgamma)(real x) {
    if (is_pole(x)) return R(INFINITY);
    return x < 0 && !is_tiny(x) ? log_gamma(x).high : clc_lgamma(ABS(x));
}

real PICK(lgammaf_r, lgamma_r)(real x, int *sign) {
    bool is_negative = x == 0 ? sign_of(x) : x < 0 && !is_pole(x) && sign_of_gamma(x);
    *sign = is_negative ? -1 : 1;
    return F(lgamma)(x);
}
