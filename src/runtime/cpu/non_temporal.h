/* Non-temporal (streaming) stores, which write whole cache lines straight to memory. */
#ifndef NAM_RUNTIME_CPU_NON_TEMPORAL_H
#define NAM_RUNTIME_CPU_NON_TEMPORAL_H

#include "dispatch.h"

bool non_temporal_stores_pay(const Dispatch *dispatch, uint64_t cache_bytes);

/* The cells whose index is `phase`, modulo `period`, have elements that start a cache line. */
typedef struct {
    uint64_t phase, period; /* the second is a power of two */
} LineAlignment;

/* For the first per-cell argument that is only written. */
LineAlignment line_alignment_of(const Dispatch *dispatch);

#endif
