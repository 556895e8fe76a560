/* What clang calls for complex multiplication and division. The operations and their order are those that give the same
 * bits as libgcc 12 and later, which host code calls. Infinities follow Annex G. */
#include "real.h"

typedef PICK(float, double) _Complex complex_real;

complex_real PICK(__mulsc3, __muldc3)(real a, real b, real c, real d);
complex_real PICK(__divsc3, __divdc3)(real a, real b, real c, real d);

/* A part of an infinite number, as a part of its direction. */
INLINE real direction(real x) { return COPYSIGN(is_infinite(x) ? 1 : 0, x); }
INLINE real without_nan(real x) { return is_nan(x) ? COPYSIGN(0, x) : x; }
INLINE real recovered(real x, bool of_infinity) { return of_infinity ? direction(x) : without_nan(x); }

complex_real PICK(__mulsc3, __muldc3)(real a, real b, real c, real d) {
    real x = a * c - b * d, y = a * d + b * c;
    if (LIKELY(!is_nan(x) || !is_nan(y))) return __builtin_complex(x, y);

    bool left = is_infinite(a) || is_infinite(b), right = is_infinite(c) || is_infinite(d);
    bool overflowed = is_infinite(a * c) || is_infinite(b * d) || is_infinite(a * d) || is_infinite(b * c);
    if (!left && !right && !overflowed) return __builtin_complex(x, y);
    a = recovered(a, left), b = recovered(b, left), c = recovered(c, right), d = recovered(d, right);
    return __builtin_complex(R(INFINITY) * (a * c - b * d), R(INFINITY) * (a * d + b * c));
}

/* (a + b i) / (c + d i) */
typedef struct {
    real a, b, c, d;
} fraction;

#if REAL_BITS == 32

/* The one float function that needs doubles, in which nothing here can overflow. */
INLINE complex_real plain_quotient(fraction *f) {
    double a = f->a, b = f->b, c = f->c, d = f->d, norm = c * c + d * d;
    return __builtin_complex((float)((a * c + b * d) / norm), (float)((b * c - a * d) / norm));
}

#else

/* Moves the operands away from overflow and underflow. */
INLINE void rescale(fraction *f) {
    double a = ABS(f->a), b = ABS(f->b), divisor = ABS(ABS(f->c) < ABS(f->d) ? f->d : f->c);
    double huge = DBL_MAX / 2, roomy = huge * DBL_EPSILON;
    bool has_tiny_part = (a < DBL_MIN && b < roomy) || (b < DBL_MIN && a < roomy);
    bool must_grow = divisor < DBL_EPSILON || (has_tiny_part && divisor < roomy);
    double factor = divisor >= huge ? 0.5 : must_grow ? 1 / DBL_EPSILON : 1;
    *f = (fraction){f->a * factor, f->b * factor, f->c * factor, f->d * factor};
}

/* Smith's method, with Baudin and Smith's order of operations for a ratio that underflows. */
INLINE complex_real plain_quotient(fraction *f) {
    rescale(f);
    bool is_steep = ABS(f->c) < ABS(f->d);
    double large = is_steep ? f->d : f->c, small = is_steep ? f->c : f->d;
    double ratio = small / large, norm = small * ratio + large;
    double a_part = f->a * ratio, b_part = f->b * ratio;
    if (!(ABS(ratio) > DBL_MIN)) a_part = small * (f->a / large), b_part = small * (f->b / large);
    double x = is_steep ? a_part + f->b : b_part + f->a, y = is_steep ? b_part - f->a : f->b - a_part;
    return __builtin_complex(x / norm, y / norm);
}

#endif

complex_real PICK(__divsc3, __divdc3)(real a, real b, real c, real d) {
    fraction f = {a, b, c, d};
    complex_real z = plain_quotient(&f);
    if (LIKELY(!is_nan(__real__ z) || !is_nan(__imag__ z))) return z;

    a = f.a, b = f.b, c = f.c, d = f.d;
    real size = R(INFINITY);
    if (c == 0 && d == 0) return __builtin_complex(COPYSIGN(size, c) * a, COPYSIGN(size, c) * b);
    if ((is_infinite(a) || is_infinite(b)) && is_finite(c) && is_finite(d)) {
        a = direction(a), b = direction(b);
    } else if ((is_infinite(c) || is_infinite(d)) && is_finite(a) && is_finite(b)) {
        c = direction(c), d = direction(d), size = 0;
    } else {
        return z;
    }
    return __builtin_complex(size * (a * c + b * d), size * (b * c - a * d));
}
