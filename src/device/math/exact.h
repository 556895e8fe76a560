/* Correctly rounded division, square root and fma, which namcc calls in place of the instructions. */
#ifndef NAM_DEVICE_MATH_EXACT_H
#define NAM_DEVICE_MATH_EXACT_H

#include "real.h"

real F(__nam_div)(real a, real b);
float __nam_reciprocalf(float b);
real F(__nam_sqrt)(real x);
/* `is_large` says that x is known to be NaN, or at least 2^-100. The second is 1 / sqrtf(x), with both roundings. */
float __nam_rootf(float x, uint32_t is_large);
float __nam_reciprocal_rootf(float x, uint32_t is_large);
real F(__nam_fma)(real a, real b, real c);

#endif
