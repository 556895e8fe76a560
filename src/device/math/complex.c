/* The common functions of <complex.h>, from the real ones. Their error is a few places of the result's modulus. */
#include "real.h"

#include <complex.h>

typedef PICK(float, double) _Complex complex_real;

#define RE __real__
#define IM __imag__

INLINE complex_real make(real x, real y) { return __builtin_complex(x, y); }
INLINE complex_real times_i(complex_real z) { return make(-IM z, RE z); }
INLINE complex_real over_i(complex_real z) { return make(IM z, -RE z); }

/* size * part, where an exact zero stays one even if the size is not finite. */
INLINE real stretch(real size, real part) {
    return part == 0 && !is_finite(size) ? flip_sign(part, size < 0 ? SIGN_BIT : 0) : size * part;
}

real F(creal)(complex_real z) { return RE z; }
real F(cimag)(complex_real z) { return IM z; }
real F(cabs)(complex_real z) { return F(hypot)(RE z, IM z); }
real F(carg)(complex_real z) { return F(atan2)(IM z, RE z); }
complex_real F(conj)(complex_real z) { return make(RE z, -IM z); }

complex_real F(cproj)(complex_real z) {
    return is_infinite(RE z) || is_infinite(IM z) ? make(R(INFINITY), COPYSIGN(0, IM z)) : z;
}

/* e^x (c + s i) * weight, where e^x alone may overflow. */
INLINE complex_real grow(real x, real c, real s, real weight) {
    bool is_large = x > R(M_LN2) * MAX_EXPONENT;
    real first = F(exp)(is_large ? x / 2 : x), second = is_large ? first : 1;
    return make(stretch(second, stretch(first * weight, c)), stretch(second, stretch(first * weight, s)));
}

complex_real F(cexp)(complex_real z) {
    if (is_infinite(RE z) && !is_finite(IM z)) return RE z < 0 ? make(0, 0) : make(RE z, R(NAN));
    real s, c;
    F(sincos)(IM z, &s, &c);
    return grow(RE z, c, s, 1);
}

complex_real F(clog)(complex_real z) {
    real x = ABS(RE z), y = ABS(IM z), large = x < y ? y : x, small = x < y ? x : y, size;
    if (large > R(0.5) && large < 2) {
        size = F(log1p)(FMA(small, small, FMA(large, large, -1))) / 2;
    } else {
        bool is_huge = large > power_of_two(MAX_EXPONENT - 1);
        real factor = is_huge ? R(0.5) : 1;
        size = F(log)(F(hypot)(x * factor, y * factor)) + (is_huge ? R(M_LN2) : 0);
    }
    return make(size, F(carg)(z));
}

complex_real F(csqrt)(complex_real z) {
    real x = RE z, y = IM z;
    if (is_infinite(y)) return make(R(INFINITY), y);
    if (x == 0 && y == 0) return make(0, y);
    /* The root of (|x| + |z|) / 2, scaled so that the sum neither overflows nor underflows. */
    bool is_large = ABS(x) > 1 || ABS(y) > 1;
    real factor = is_large ? R(0.125) : power_of_two(2 * PRECISION - 1);
    real root = SQRT(ABS(x) * factor + F(hypot)(x * factor, y * factor)) * (is_large ? 2 : power_of_two(-PRECISION));
    real other = ABS(y) / (2 * root);
    return x < 0 ? make(other, COPYSIGN(root, y)) : make(root, COPYSIGN(other, y));
}

complex_real F(cpow)(complex_real z, complex_real w) { return w == 0 ? make(1, 0) : F(cexp)(w * F(clog)(z)); }

/* cosh(x) a + sinh(x) b i */
INLINE complex_real hyperbolic(real x, real a, real b) {
    if (ABS(x) > PRECISION) return grow(ABS(x), a, flip_sign(b, sign_of(x)), R(0.5));
    return make(stretch(F(cosh)(x), a), x == 0 && is_nan(b) ? x : stretch(F(sinh)(x), b));
}

complex_real F(ccosh)(complex_real z) {
    real s, c;
    F(sincos)(IM z, &s, &c);
    return is_infinite(RE z) && is_nan(s) ? make(R(INFINITY), s) : hyperbolic(RE z, c, s);
}

complex_real F(csinh)(complex_real z) {
    real s, c;
    F(sincos)(IM z, &s, &c);
    complex_real swapped = hyperbolic(RE z, s, c);
    return is_infinite(RE z) && is_nan(s) ? make(R(INFINITY), s) : make(IM swapped, RE swapped);
}

complex_real F(ctanh)(complex_real z) {
    real x = RE z, s, c;
    F(sincos)(IM z, &s, &c);
    if (ABS(x) > PRECISION) {
        if (is_nan(s)) return is_infinite(x) ? make(COPYSIGN(1, x), 0) : make(s, s);
        return make(COPYSIGN(1, x), 4 * s * c * F(exp)(-2 * ABS(x)));
    }
    real sinh_x = F(sinh)(x), norm = FMA(sinh_x, sinh_x, c * c);
    return make(x == 0 ? x : sinh_x * SQRT(FMA(sinh_x, sinh_x, 1)) / norm, s == 0 ? s : s * c / norm);
}

complex_real F(ccos)(complex_real z) { return F(ccosh)(times_i(z)); }
complex_real F(csin)(complex_real z) { return over_i(F(csinh)(times_i(z))); }
complex_real F(ctan)(complex_real z) { return over_i(F(ctanh)(times_i(z))); }
