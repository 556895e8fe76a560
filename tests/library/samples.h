/* Seeded operands for the numerical tests, which are built once for float and once for double. */
#ifndef NAM_TEST_SAMPLES_H
#define NAM_TEST_SAMPLES_H

#include "device/math/real.h"
#include "harness.h"

typedef struct {
    real x, y, z;
} operands;

#define REAL_MAX PICK(FLT_MAX, DBL_MAX)
#define REAL_MIN PICK(FLT_MIN, DBL_MIN)
#define REAL_TRUE_MIN PICK(FLT_TRUE_MIN, DBL_TRUE_MIN)

static const real special_magnitudes[] = {
    0, REAL_TRUE_MIN,     REAL_MIN / 2, REAL_MIN, R(0.5),      1,     R(1.5), 2, R(2.5),
    3, R(HIDDEN_BIT + 1), R(1e30),      REAL_MAX, R(INFINITY), R(NAN)};

enum { SPECIALS = 2 * sizeof special_magnitudes / sizeof(real) };

/* The i-th of all triples of special values. x changes fastest. */
INLINE operands special_operands(size_t i) {
    real values[3];
    for (int k = 0; k < 3; k++, i /= SPECIALS)
        values[k] = flip_sign(special_magnitudes[i % SPECIALS / 2], i % 2 ? SIGN_BIT : 0);
    return (operands){values[0], values[1], values[2]};
}

INLINE real any_real(rng *r) { return from_bits((word)rng_next(r)); }
INLINE real uniform_real(rng *r, double low, double high) { return (real)(low + (high - low) * rng_unit(r)); }

/* Of either sign, with an exponent from low to high. */
INLINE real scaled_real(rng *r, int low, int high) {
    real value = from_bits(bits_of(1) | ((word)rng_next(r) & (SIGN_BIT | (HIDDEN_BIT - 1))));
    return F(ldexp)(value, low + (int)rng_below(r, (uint64_t)(high - low) + 1));
}

/* Up to `reach` places from x. */
INLINE real neighbour(rng *r, real x, word reach) {
    return from_bits(bits_of(x) + (word)rng_below(r, 2 * reach + 1) - reach);
}

INLINE bool is_subnormal(real x) { return magnitude_of(x) - 1 < HIDDEN_BIT - 1; }
INLINE bool has_subnormal(operands in) { return is_subnormal(in.x) || is_subnormal(in.y) || is_subnormal(in.z); }

/* The same bits, or both NaN. A device that flushes may give zero for anything that was subnormal before rounding. */
INLINE bool agrees(real got, real expected, bool may_flush) {
    if (may_flush && magnitude_of(expected) <= HIDDEN_BIT && bits_of(got) == sign_of(expected)) return true;
    return bits_of(got) == bits_of(expected) || (is_nan(got) && is_nan(expected));
}

#endif
