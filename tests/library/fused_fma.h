/* Finds out whether the device's own fma is fused. */
#ifndef NAM_TEST_FUSED_FMA_H
#define NAM_TEST_FUSED_FMA_H

#include "cells.h"
#include "device/intrinsics.h"
#include "device/math/real.h"

static NAM void report_traits(const nam_space *space, const uint32_t *in, uint32_t *out) {
#ifdef __NAM_DEVICE__
    *out = __nam_traits();
#endif
}

/* Where every fma is a long integer routine, the driver takes minutes to compile the whole library. */
static inline void skip_without_fused_fma(void) {
    uint32_t traits;
    RUN_CELLS(report_traits, uint32_t, &(uint32_t){0}, uint32_t, &traits, 1);
    if (!(traits & PICK(NAM_TRAIT_FUSED_FMA32, NAM_TRAIT_FUSED_FMA64))) skip();
}

#endif
