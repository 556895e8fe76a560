/* Operands whose quotient, root or fused multiply-add is hard to round, mixed with special and random ones. */
#ifndef NAM_TEST_HARD_CASES_H
#define NAM_TEST_HARD_CASES_H

#include "samples.h"

/* Modulo 2^64. Each step doubles the bits that are right. */
INLINE uint64_t inverse_of_odd(uint64_t x) {
    uint64_t inverse = x;
    for (int step = 0; step < 5; step++) inverse *= 2 - x * inverse;
    return inverse;
}

/* Anywhere in the range, and often near its ends. */
INLINE real anywhere(rng *r, real x) {
    int from_end = (int)rng_below(r, 2 * PRECISION), kind = (int)rng_below(r, 6);
    int exponent = kind == 0   ? MIN_EXPONENT - 2 + from_end
                   : kind == 1 ? MAX_EXPONENT - from_end / 4
                               : from_end - PRECISION;
    return F(ldexp)(x, exponent - F(ilogb)(x));
}

/* x / y as near to a midpoint m as can be: m * y is a tiny odd distance from a multiple of 2^(PRECISION + 1), or of
 * 2^PRECISION. Half the divisors are nearly all ones, where the reciprocal is hard to round too. */
INLINE operands near_midpoint_quotient(rng *r) {
    uint64_t y = (2 * HIDDEN_BIT - 1 - rng_below(r, rng_below(r, 2) ? HIDDEN_BIT : (word)1 << rng_below(r, 10))) | 1;
    int64_t distance = 2 * (int64_t)rng_below(r, 4) - 3;
    int shift = PRECISION + (int)rng_below(r, 2);
    uint64_t midpoint = ((uint64_t)distance * inverse_of_odd(y) & (((uint64_t)1 << shift) - 1)) | 2 * HIDDEN_BIT;
    real x = (real)(uint64_t)(((unsigned __int128)midpoint * y + 8) >> shift);
    return (operands){anywhere(r, x), anywhere(r, (real)y), 1};
}

/* The same for a root: m^2 is a small distance from such a multiple, and is found one bit at a time. */
INLINE operands near_midpoint_root(rng *r) {
    uint64_t distance = 8 * (rng_below(r, 128) - 64) + 1, midpoint = 1;
    int shift = PRECISION + 1 + (int)rng_below(r, 2);
    for (int bit = 3; bit < shift; bit++) midpoint += ((midpoint * midpoint - distance) >> bit & 1) << (bit - 1);
    midpoint = ((rng_below(r, 2) ? midpoint : -midpoint) & (4 * HIDDEN_BIT - 1)) | 2 * HIDDEN_BIT;
    real x = (real)(uint64_t)(((unsigned __int128)midpoint * midpoint + 1024) >> shift);
    return (operands){anywhere(r, x), 1, 1};
}

INLINE operands cancelling_fma(rng *r) {
    real x = anywhere(r, scaled_real(r, 0, 0)), y = scaled_real(r, -PRECISION, PRECISION);
    return (operands){x, y, neighbour(r, -x * y, 2)};
}

/* Short factors make a product that is often a tie, which a far smaller addend must break. */
INLINE operands tied_fma(rng *r) {
    real x = (real)(rng_below(r, (word)1 << (PRECISION / 2 + 1)) | 1),
         y = (real)(rng_below(r, (word)1 << (PRECISION / 2 + 1)) | 1);
    return (operands){x, y, scaled_real(r, -3 * PRECISION, 3 * PRECISION)};
}

enum { SPECIAL_TRIPLES = SPECIALS * SPECIALS * SPECIALS };

INLINE operands hard_case(rng *r, size_t i) {
    if (i < SPECIAL_TRIPLES) return special_operands(i);
    switch (i % 6) {
    case 0: return near_midpoint_quotient(r);
    case 1: return near_midpoint_root(r);
    case 2: return cancelling_fma(r);
    case 3: return tied_fma(r);
    case 4: return (operands){any_real(r), any_real(r), any_real(r)};
    default: return (operands){scaled_real(r, -9, 9), scaled_real(r, -9, 9), scaled_real(r, -9, 9)};
    }
}

#endif
