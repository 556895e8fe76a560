/* What stands on a CPU for a GPU's approximate instructions: short polynomials with no branch and no table, so that
 * they vectorise. Like those instructions, they are accurate to about 2^-22, and take subnormals for zero. */
#include "device/inline.h"

#include <math.h>
#include <stdint.h>

#define STAND_IN(name)               \
    float __nam_cpu_##name(float x); \
    __attribute__((always_inline)) float __nam_cpu_##name(float x)

typedef union {
    float real;
    int32_t bits;
} float_bits;

/* Adding this rounds a small number to an integer, which the sum's low bits then hold. */
#define ROUNDER 0x1.8p23f

INLINE float step(float sum, float x, float coefficient) {
#pragma clang fp contract(fast)
    return sum * x + coefficient;
}

STAND_IN(exp2f) {
    float bounded = x < 128 ? x : 128;
    float_bits whole = {bounded + ROUNDER};
    float t = (bounded - (whole.real - ROUNDER)) * (float)M_LN2;
    float sum = step(step(step(1.0f / 720, t, 1.0f / 120), t, 1.0f / 24), t, 1.0f / 6);
    sum = step(step(step(sum, t, 0.5f), t, 1), t, 1);
    float_bits result = {sum};
    result.bits = (int32_t)((uint32_t)result.bits + ((uint32_t)whole.bits << 23));
    return x >= -126 ? result.real : x < 0 ? 0 : x;
}

STAND_IN(log2f) {
    enum { ROOT_OF_HALF = 0x3F3504F3 };
    float_bits given = {x};
    int32_t exponent = (int32_t)((uint32_t)given.bits - ROOT_OF_HALF) >> 23;
    float_bits scaled = {.bits = (int32_t)((uint32_t)given.bits - ((uint32_t)exponent << 23))};
    /* The series of 2 atanh(s) / ln 2. */
    const float first = (float)(2 * M_LOG2E);
    float s = (scaled.real - 1) / (scaled.real + 1), square = s * s;
    float sum =
        step(step(step(step(first / 9, square, first / 7), square, first / 5), square, first / 3), square, first);
    float result = step(sum, s, (float)exponent);
    result = x < INFINITY ? result : x;
    result = x < 0x1p-126f ? -INFINITY : result;
    return x <= -0x1p-126f ? NAN : result;
}

/* (-1)^n sin(x - (n + shift) pi), for the n that brings the argument within a quarter turn of zero. */
INLINE float shifted_sine(float x, float shift) {
    float_bits whole = {step(x, (float)M_1_PI, -shift) + ROUNDER};
    float turns = whole.real - ROUNDER + shift;
    float r = step(turns, -(float)(M_PI - 3.140625), step(turns, -3.140625f, x)), square = r * r;
    float sum = step(step(step(-1.0f / 39916800, square, 1.0f / 362880), square, -1.0f / 5040), square, 1.0f / 120);
    float_bits sine = {step(step(sum, square, -1.0f / 6) * square, r, r)};
    sine.bits ^= (int32_t)((uint32_t)whole.bits << 31);
    /* Far out, the reduction has lost all its digits. */
    return __builtin_fabsf(r) > 2 ? x - x : sine.real;
}

STAND_IN(sinf) { return shifted_sine(x, 0); }
STAND_IN(cosf) { return shifted_sine(x, -0.5f); }
