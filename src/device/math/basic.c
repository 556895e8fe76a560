/* The functions of <math.h> whose results are exact: rounding, remainders, and taking numbers apart. */
#include "real.h"

#include <limits.h>

/* namcc lowers these builtins itself. The definitions serve function pointers and -fno-builtin. */
real F(fabs)(real x) { return ABS(x); }
real F(copysign)(real x, real y) { return COPYSIGN(x, y); }
real F(floor)(real x) { return F(__builtin_floor)(x); }
real F(ceil)(real x) { return F(__builtin_ceil)(x); }
real F(trunc)(real x) { return TRUNC(x); }
real F(rint)(real x) { return RINT(x); }
real F(nearbyint)(real x) { return RINT(x); }
real F(roundeven)(real x) { return RINT(x); }
real F(fmin)(real x, real y) { return F(__builtin_fmin)(x, y); }
real F(fmax)(real x, real y) { return F(__builtin_fmax)(x, y); }
real F(sqrt)(real x) { return SQRT(x); }
real F(fma)(real x, real y, real z) { return FMA(x, y, z); }

/* Adding a whole half would carry the number just below it up to 1. */
real F(round)(real x) { return TRUNC(x + COPYSIGN(from_bits(bits_of(R(0.5)) - 1), x)); }
long F(lround)(real x) { return (long)F(round)(x); }
long long F(llround)(real x) { return (long long)F(round)(x); }
long F(lrint)(real x) { return (long)RINT(x); }
long long F(llrint)(real x) { return (long long)RINT(x); }

real F(fdim)(real x, real y) { return x <= y ? 0 : x - y; }

real F(nan)(const char *payload) {
    (void)payload;
    return R(NAN);
}

real F(modf)(real x, real *whole) {
    *whole = TRUNC(x);
    return COPYSIGN(is_infinite(x) ? 0 : x - *whole, x);
}

real F(frexp)(real x, int *exponent) {
    unpacked u = unpack(x);
    *exponent = is_regular(x) ? u.exponent + 1 : 0;
    return is_regular(x) ? from_bits(sign_of(x) | (bits_of(R(0.25)) + u.significand)) : x;
}

real F(scalbln)(real x, long n) {
    enum { SATURATED = 4 * MAX_EXPONENT };
    unpacked u = unpack(x);
    int step = (int)(n < -SATURATED ? -SATURATED : n > SATURATED ? SATURATED : n);
    return is_regular(x) ? round_to_real(sign_of(x), u.exponent + step, u.significand << GUARD_BITS) : x;
}

real F(scalbn)(real x, int n) { return F(scalbln)(x, n); }
real F(ldexp)(real x, int n) { return F(scalbln)(x, n); }

int F(ilogb)(real x) {
    if (is_regular(x)) return unpack(x).exponent;
    return is_nan(x) ? FP_ILOGBNAN : is_infinite(x) ? INT_MAX : FP_ILOGB0;
}

real F(logb)(real x) { return is_regular(x) ? (real)unpack(x).exponent : x == 0 ? -R(INFINITY) : ABS(x); }

real F(nextafter)(real x, real y) {
    if (is_nan(x) || is_nan(y)) return R(NAN);
    if (bits_of(x) == bits_of(y) || !(magnitude_of(x) | magnitude_of(y))) return y;
    if (!magnitude_of(x)) return from_bits(sign_of(y) | 1);
    bool grows = sign_of(x) == sign_of(y) && magnitude_of(x) < magnitude_of(y);
    return from_bits(grows ? bits_of(x) + 1 : bits_of(x) - 1);
}

/* x - n * y, where n is x / y rounded toward zero or to nearest even. Gives the low bits of |n| too. */
INLINE real divide_with_remainder(real x, real y, bool to_nearest, unsigned *low_bits) {
    *low_bits = 0;
    if (!is_finite(x) || is_nan(y) || !magnitude_of(y)) return R(NAN);
    unpacked top = unpack(x), bottom = unpack(y);
    if (!is_regular(x) || is_infinite(y) || top.exponent < bottom.exponent - 1) return x;

    /* In halves of y's last place, so that an x just below y needs no case of its own. */
    word rest = top.significand, divisor = bottom.significand << 1, sign = sign_of(x);
    unsigned quotient = 0;
    for (int steps = top.exponent - bottom.exponent; steps >= 0; steps--) {
        rest <<= 1;
        bool fits = rest >= divisor;
        quotient = quotient << 1 | fits;
        rest -= fits ? divisor : 0;
    }
    if (to_nearest && 2 * rest + (quotient & 1) > divisor) {
        rest = divisor - rest;
        sign ^= SIGN_BIT;
        quotient++;
    }
    *low_bits = quotient;
    if (!rest) return from_bits(sign);
    int shift = leading_zeros(rest) - 1;
    return round_to_real(sign, bottom.exponent - 1 + GUARD_BITS - shift, rest << shift);
}

real F(fmod)(real x, real y) {
    unsigned quotient;
    return divide_with_remainder(x, y, false, &quotient);
}

real F(remquo)(real x, real y, int *quotient) {
    unsigned low_bits;
    real rest = divide_with_remainder(x, y, true, &low_bits);
    *quotient = (sign_of(x) == sign_of(y) ? 1 : -1) * (int)(low_bits & 7);
    return rest;
}

real F(remainder)(real x, real y) {
    int quotient;
    return F(remquo)(x, y, &quotient);
}

/* What glibc's classification macros call when the compiler has no builtin for them. */
int F(__fpclassify)(real x) { return __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x); }
int F(__signbit)(real x) { return sign_of(x) != 0; }
int F(__isnan)(real x) { return is_nan(x); }
int F(__isinf)(real x) { return __builtin_isinf_sign(x); }
int F(__finite)(real x) { return is_finite(x); }
int(F(finite))(real x) { return is_finite(x); }
int(F(isnan))(real x) { return is_nan(x); }
int(F(isinf))(real x) { return __builtin_isinf_sign(x); }

/* __builtin_powi, with the host's order of multiplications. */
real PICK(__powisf2, __powidf2)(real x, int n);
real PICK(__powisf2, __powidf2)(real x, int n) {
    unsigned rest = n < 0 ? -(unsigned)n : (unsigned)n;
    real result = rest & 1 ? x : 1;
    while (rest >>= 1) {
        x *= x;
        if (rest & 1) result *= x;
    }
    return n < 0 ? 1 / result : result;
}
