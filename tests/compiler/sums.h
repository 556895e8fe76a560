/* What the random sums of write_programs.c need. */
#ifndef NAM_TEST_SUMS_H
#define NAM_TEST_SUMS_H

#include "oracle.h"

#include <math.h>
#include <string.h>

static inline float number(uint64_t x, uint64_t which) { return (float)(int32_t)(mix(x, which) >> 32) * 0x1.4p-31f; }

/* Some devices flush the tiny values. */
static inline uint64_t add(uint64_t all, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return mix(all, fabsf(value) >= 0x1p-100f ? bits : 0);
}

#endif
