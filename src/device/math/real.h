/* The sources in this folder are compiled twice, with REAL_BITS 32 and 64: `real` is float or double, and F(sin) is
 * sinf or sin. Float code uses no double. Whatever has to see a subnormal looks at its bits, as a device may flush it.
 */
#ifndef NAM_DEVICE_MATH_REAL_H
#define NAM_DEVICE_MATH_REAL_H

#include "device/inline.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#ifndef REAL_BITS /* for editors and linters */
#define REAL_BITS 64
#endif

#if REAL_BITS == 32
typedef float real;
typedef uint32_t word;
typedef uint64_t double_word;
#define F(name) name##f
#define PICK(for_float, for_double) for_float
#else
typedef double real;
typedef uint64_t word;
typedef unsigned __int128 double_word;
#define F(name) name
#define PICK(for_float, for_double) for_double
#endif

#define SLOW_PATH static __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

enum {
    PRECISION = PICK(FLT_MANT_DIG, DBL_MANT_DIG),
    FRACTION_BITS = PRECISION - 1,
    MAX_EXPONENT = PICK(FLT_MAX_EXP, DBL_MAX_EXP) - 1, /* also the bias */
    MIN_EXPONENT = 1 - MAX_EXPONENT,
    GUARD_BITS = REAL_BITS - 1 - PRECISION, /* what round_to_real takes below the last place */
};

#define R(constant) ((real)(constant))
#define SIGN_BIT ((word)1 << (REAL_BITS - 1))
#define HIDDEN_BIT ((word)1 << FRACTION_BITS)
#define INFINITY_BITS (SIGN_BIT - HIDDEN_BIT)

#define FMA PICK(__builtin_fmaf, __builtin_fma)
#define ABS PICK(__builtin_fabsf, __builtin_fabs)
#define SQRT PICK(__builtin_sqrtf, __builtin_sqrt)
#define COPYSIGN PICK(__builtin_copysignf, __builtin_copysign)
#define TRUNC PICK(__builtin_truncf, __builtin_trunc)
#define RINT PICK(__builtin_rintf, __builtin_rint)

typedef union {
    real value;
    word bits;
} real_view;

INLINE word bits_of(real x) { return (real_view){.value = x}.bits; }
INLINE real from_bits(word bits) { return (real_view){.bits = bits}.value; }
INLINE word sign_of(real x) { return bits_of(x) & SIGN_BIT; }
INLINE word magnitude_of(real x) { return bits_of(x) & ~SIGN_BIT; }
INLINE real flip_sign(real x, word sign) { return from_bits(bits_of(x) ^ sign); }
INLINE bool is_nan(real x) { return __builtin_isnan(x); }
INLINE bool is_infinite(real x) { return ABS(x) == R(INFINITY); }
INLINE bool is_finite(real x) { return ABS(x) < R(INFINITY); }
INLINE int leading_zeros(word x) { return PICK(__builtin_clz, __builtin_clzll)(x); }

/* Finite and not zero. */
INLINE bool is_regular(real x) { return magnitude_of(x) - 1 < INFINITY_BITS - 1; }

/* For MIN_EXPONENT <= n <= MAX_EXPONENT. */
INLINE real power_of_two(int n) { return from_bits((word)(n + MAX_EXPONENT) << FRACTION_BITS); }

/* The magnitude significand * 2^(exponent - FRACTION_BITS), where the significand's top bit is HIDDEN_BIT. */
typedef struct {
    word significand;
    int exponent;
} unpacked;

/* For a regular x. Zero gives a zero significand and an exponent below all others. */
INLINE unpacked unpack(real x) {
    word magnitude = magnitude_of(x);
    int field = (int)(magnitude >> FRACTION_BITS);
    int shift = field ? 0 : leading_zeros(magnitude | 1) - (REAL_BITS - PRECISION);
    word significand = field ? (magnitude & (HIDDEN_BIT - 1)) | HIDDEN_BIT : magnitude << shift;
    return (unpacked){significand, field ? field - MAX_EXPONENT : MIN_EXPONENT - shift};
}

/* Rounds significand * 2^(exponent - FRACTION_BITS - GUARD_BITS) to nearest even, with overflow and gradual underflow.
 * The significand's top bit is HIDDEN_BIT << GUARD_BITS, and its lowest is set if anything was lost below it. */
INLINE real round_to_real(word sign, int exponent, word significand) {
    int deficit = MIN_EXPONENT - exponent;
    int shift = deficit < 0 ? 0 : deficit < REAL_BITS ? deficit : REAL_BITS - 1;
    word kept = significand >> shift;
    kept |= kept << shift != significand;
    kept = (kept + ((word)1 << (GUARD_BITS - 1)) - 1 + (kept >> GUARD_BITS & 1)) >> GUARD_BITS;
    word magnitude = ((word)(deficit < 0 ? -deficit : 0) << FRACTION_BITS) + kept;
    return from_bits(sign | (exponent > MAX_EXPONENT ? INFINITY_BITS : magnitude));
}

#endif
