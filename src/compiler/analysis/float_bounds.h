/* Lower bounds of floating-point values, from the arithmetic that makes them. */
#pragma once

#include "ir/ir.h"

/* `x` is NaN, or else at least this, give or take a few roundings. -infinity if not even its sign is known. */
double lower_bound(Value x);
