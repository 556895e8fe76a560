/* Correctly rounded division, square root and fma, which namcc calls in place of the instructions. */
#ifndef NAM_DEVICE_MATH_EXACT_H
#define NAM_DEVICE_MATH_EXACT_H

#include "real.h"

real F(__nam_div)(real a, real b);
float __nam_reciprocalf(float b);
real F(__nam_sqrt)(real x);
real F(__nam_fma)(real a, real b, real c);

#endif
