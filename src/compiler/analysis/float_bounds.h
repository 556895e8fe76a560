/* Lower bounds of floating-point values, from the arithmetic that makes them. */
#ifndef NAM_ANALYSIS_FLOAT_BOUNDS_H
#define NAM_ANALYSIS_FLOAT_BOUNDS_H

#include "ir/ir.h"

/* `x` is NaN, or else at least this, give or take a few roundings. -infinity if not even its sign is known. */
double lower_bound(Value x);

#endif
