/* Correctly rounded division, square root and fma, which namcc calls in place of the instructions. */
#ifndef NAM_DEVICE_MATH_EXACT_H
#define NAM_DEVICE_MATH_EXACT_H

#include "real.h"

real F(__nam_div)(real a, real b);
real F(__nam_sqrt)(real x);
/* `is_large` says that x is known to be NaN, or at least 2^-100. The second is 1 / sqrtf(x), with both roundings. */
float __nam_rootf(float x, uint32_t is_large);
float __nam_reciprocal_rootf(float x, uint32_t is_large);
/* The same division and root in parts. The quick result holds if the test passes it, and the rare one otherwise.
 * `is_positive` says that b is known not to be below zero. */
float __nam_quick_divf(float a, float b, uint32_t is_positive);
uint32_t __nam_is_right_divf(float a, float quick);
float __nam_rare_divf(float a, float b);
float __nam_quick_rootf(float x);
uint32_t __nam_is_right_rootf(float quick);
float __nam_rare_rootf(float x);
/* The same division, for a nam with NAM_DIVIDES_OFTEN. */
float __nam_compact_divf(float a, float b);
/* For floats this may flush subnormals where the device keeps them otherwise, and the second does not. */
real F(__nam_fma)(real a, real b, real c);
float __nam_gradual_fmaf(float a, float b, float c, uint32_t hides_b, uint32_t hides_c);
/* A number that converts to the same float, on any device, as `x` should. */
uint64_t __nam_shorten_for_float(uint64_t x, uint32_t is_signed);

#endif
