/* The error function and its complement, and their forms for NAM_FAST, which use the device's own exp2 and division. */
#include "device/intrinsics.h"
#include "kernels.h"

/* Keeps a NaN. */
INLINE real at_most(real x, real limit) { return x > limit ? limit : x; }

INLINE real error_function(real x, bool is_fast) {
    if (ABS(x) < 1) return FMA(x, POLYNOMIAL(x * x, ERF_NEAR_TERMS), x);
    real log2_erfc = POLYNOMIAL(at_most(ABS(x), PICK(4, 6)) - 1, ERF_FAR_TERMS);
    if (is_fast) return COPYSIGN(1 - __nam_native_exp2f((float)log2_erfc), x);
    whole n = nearest_whole(log2_erfc, 1);
    real complement = POLYNOMIAL(log2_erfc - n.value, 1, EXP2_TERMS);
    return COPYSIGN(normal_fma(-complement, scale_within_range(1, n), 1), x);
}

/* erfc(a) e^(a^2) (a + 3) varies little, and is one polynomial in a / (a + 3) over the whole range. */
INLINE real complement(real x, bool is_fast) {
    real a = at_most(ABS(x), PICK(10.125f, 27.25));
    real t = is_fast ? F(__nam_native_div)(1, a + 3) : inverse(a + 3);
    real u = normal_fma(a, t, R(-0.5)), error = 0;
    if (!is_fast) {
        error = normal_fma(-a, t, normal_fma(-3, t, 1)); /* of t, relative */
        u = normal_fma(a * t, error, u);
    }
    real p = POLYNOMIAL(u, ERFC_TERMS), result;
    if (is_fast) {
        result = normal_fma(t, p, t) * __nam_native_exp2f((float)(a * -LOG2_E * a));
    } else {
        pair square = exact_product(a, a);
        whole n = nearest_whole(square.high, -LOG2_E);
        real r = normal_fma(n.value, -LN2, -square.high) + normal_fma(n.value, -LN2_LOW, -square.low);
        real scaled = normal_fma(t, normal_fma(p, error, p + error), t);
        result = scaled * scale(exp_near_zero(r), n);
    }
    return x < 0 ? 2 - result : result;
}

real F(erf)(real x) { return error_function(x, false); }
real F(erfc)(real x) { return complement(x, false); }

#if REAL_BITS == 32
float __nam_fast_erff(float x);
float __nam_fast_erfcf(float x);
float __nam_fast_erff(float x) { return error_function(x, true); }
float __nam_fast_erfcf(float x) { return complement(x, true); }
#endif
