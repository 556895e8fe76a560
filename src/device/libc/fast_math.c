/* What NAM_FAST calls in place of the float functions: the device's own approximations, as nvcc's --use_fast_math. */
#include "device/intrinsics.h"

#include <math.h>

#define FAST(result, name, ...)            \
    result __nam_fast_##name(__VA_ARGS__); \
    result __nam_fast_##name(__VA_ARGS__)

FAST(float, exp2f, float x) { return __nam_native_exp2f(x); }
FAST(float, expf, float x) { return __nam_native_exp2f(x * (float)M_LOG2E); }
FAST(float, exp10f, float x) { return __nam_native_exp2f(x * (float)(M_LN10 / M_LN2)); }
FAST(float, log2f, float x) { return __nam_native_log2f(x); }
FAST(float, logf, float x) { return __nam_native_log2f(x) * (float)M_LN2; }
FAST(float, log10f, float x) { return __nam_native_log2f(x) * (float)(M_LN2 / M_LN10); }
FAST(float, sinf, float x) { return __nam_native_sinf(x); }
FAST(float, cosf, float x) { return __nam_native_cosf(x); }
FAST(float, tanf, float x) { return __nam_native_divf(__nam_native_sinf(x), __nam_native_cosf(x)); }

/* With Annex F's signs and special cases. A constant exponent folds them away. */
FAST(float, powf, float x, float y) {
    float base = __builtin_fabsf(x), half = y * 0.5f;
    float size = y == 0 || base == 1 ? 1 : __nam_native_exp2f(y * __nam_native_log2f(base));
    if (__builtin_truncf(y) != y) return x < 0 && x > -INFINITY ? NAN : size;
    return __builtin_truncf(half) != half ? __builtin_copysignf(size, x) : size;
}

FAST(void, sincosf, float x, float *sin_x, float *cos_x) {
    *sin_x = __nam_native_sinf(x);
    *cos_x = __nam_native_cosf(x);
}

/* The formula cancels near zero, where x is closer. Beyond 16 the result is 1, and the divisor must stay in range. */
FAST(float, tanhf, float x) {
    float a = __builtin_fabsf(x), growth = __nam_native_exp2f((a > 16 ? 16 : a) * (float)(2 * M_LOG2E));
    return a < 0x1p-7f ? x : __builtin_copysignf(1 - __nam_native_divf(2, growth + 1), x);
}
