/* The matrix units that fragments can run on. A unit of some side multiplies square matrices of that side, whose sums
 * are floats or 32-bit integers. Only bytes on a unit of side 16 are deeper: 32. */
#ifndef NAM_ABI_MATRIX_UNITS_H
#define NAM_ABI_MATRIX_UNITS_H

#include "abi/descriptor.h"

/* The sides, best first, are this and its halves. */
enum { NAM_LARGEST_UNIT = 16, NAM_SMALLEST_UNIT = 8 };

/* Given the feature for a type on a unit of side 16, the feature for the same type on a unit of this side. */
static inline uint32_t nam_feature_at_side(uint32_t feature, uint32_t side) {
    return side == NAM_LARGEST_UNIT ? feature : feature * (NAM_FEATURE_HALF_UNITS_8 / NAM_FEATURE_HALF_UNITS_16);
}

static inline uint32_t nam_feature_at_any_side(uint32_t feature) {
    return feature | nam_feature_at_side(feature, NAM_SMALLEST_UNIT);
}

#define NAM_FEATURE_ANY_UNITS (2 * NAM_FEATURE_INT8_UNITS_8 - NAM_FEATURE_HALF_UNITS_16)

#endif
