/* Upper bounds of unsigned integers, from the arithmetic that makes them. */
#pragma once

#include "ir/ir.h"

/* `x`, which has a legal type, is no more than this. */
uint64_t upper_bound(Value x);
