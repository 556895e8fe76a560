/* What arithmetic alone says about the size of a float. */
#ifndef NAM_ANALYSIS_FLOAT_BOUNDS_H
#define NAM_ANALYSIS_FLOAT_BOUNDS_H

#include "ir/ir.h"

/* The value is NaN, or at least this but for a few roundings. Zero where only its sign is known; else -infinity. */
double lower_bound(Value x);

#endif
