/* The arithmetic on 64- and 128-bit integers that takes more than a few instructions, and the rounding of doubles to
 * halves. */
#include "device/support/support.h"

__extension__ typedef unsigned __int128 u128;

INLINE u128 join(uint64_t low, uint64_t high) { return (u128)high << 64 | low; }

INLINE void split(u128 whole, uint64_t halves[2]) {
    halves[0] = (uint64_t)whole;
    halves[1] = (uint64_t)(whole >> 64);
}

INLINE int leading_zeros(u128 x) {
    return x >> 64 ? __builtin_clzll((uint64_t)(x >> 64)) : 64 + __builtin_clzll((uint64_t)x | 1);
}

/* Each step takes off a part of the quotient that is too small by at most 2^-18 of it, whatever errors Vulkan allows
 * the estimate. Four of them leave at most one. */
uint64_t __nam_divide64(uint64_t a, uint64_t b) {
    if (!((a | b) >> 32)) return (uint32_t)a / (uint32_t)b;
    float root = __nam_native_rsqrtf((float)b), reciprocal = root * root * (1 - 0x1p-19f);
    uint64_t quotient = 0;
    for (int step = 0; step < 4; step++) {
        uint64_t part = (uint64_t)((float)a * reciprocal);
        quotient += part;
        a -= part * b;
    }
    return quotient + (a >= b);
}

/* Unsigned: the quotient, then the remainder. One step for each bit of the quotient. */
void __nam_divide128(uint64_t a_low, uint64_t a_high, uint64_t b_low, uint64_t b_high, uint64_t results[4]) {
    u128 rest = join(a_low, a_high), divisor = join(b_low, b_high), quotient = 0;
    int steps = leading_zeros(divisor) - leading_zeros(rest);
    if (steps > 0) divisor <<= steps;
    for (; steps >= 0; steps--) {
        bool fits = rest >= divisor;
        if (fits) rest -= divisor;
        quotient = quotient << 1 | fits;
        divisor >>= 1;
    }
    split(quotient, results);
    split(rest, results + 2);
}

/* The top 64 bits, with the lowest set if any below them is: rounding that gives the same as rounding the whole. */
INLINE uint64_t top_bits(uint64_t low, uint64_t high, uint32_t *dropped) {
    *dropped = high ? 64 - (uint32_t)__builtin_clzll(high) : 0;
    u128 whole = join(low, high), kept = whole >> *dropped;
    return (uint64_t)kept | (kept << *dropped != whole);
}

#define REINTERPRET(From, To, x) \
    (((union {                   \
         From from;              \
         To to;                  \
     }){x})                      \
         .to)

float __nam_u128_to_float(uint64_t low, uint64_t high) {
    uint32_t dropped;
    float top = (float)top_bits(low, high, &dropped);
    return top * REINTERPRET(uint32_t, float, (127 + dropped) << 23);
}

double __nam_u128_to_double(uint64_t low, uint64_t high) {
    uint32_t dropped;
    double top = (double)top_bits(low, high, &dropped);
    return top * REINTERPRET(uint64_t, double, (uint64_t)(1023 + dropped) << 52);
}

/* For x >= 0. Every step is exact. */
void __nam_float_to_u128(float x, uint64_t halves[2]) {
    halves[1] = (uint64_t)(x * 0x1p-64f);
    halves[0] = (uint64_t)(x - (float)halves[1] * 0x1p64f);
}

void __nam_double_to_u128(double x, uint64_t halves[2]) {
    halves[1] = (uint64_t)(x * 0x1p-64);
    halves[0] = (uint64_t)(x - (double)halves[1] * 0x1p64);
}

/* A float that rounds to the same half as the double does: the bits that it cannot hold stick in its last one. */
float __nam_narrow_to_odd(double x) {
    const uint64_t lost = (1u << 29) - 1;
    uint64_t bits = REINTERPRET(double, uint64_t, x);
    return (float)REINTERPRET(uint64_t, double, (bits & ~lost) | (bits & lost ? lost + 1 : 0));
}
