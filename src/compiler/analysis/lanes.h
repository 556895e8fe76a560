/* How positions vary over a subgroup, if each row of the tile is a whole number of subgroups. Then x is a multiple of
 * the subgroup's size plus the lane, so `x / size`, `x - lane` and `cell_x < size` are the same in all lanes. */
#pragma once

#include "analysis/divergence.h"

/* The offset of the field of nam_space that this value loads, or -1. */
int64_t space_field(Value value);

/* Whether the instruction gives the same result in all lanes, although it has an operand that counts the lanes. */
bool cancels_lane(const DivergenceInfo *info, Value instruction);
