/* When a dispatch's stores should stream past the caches, and where in a row they can start to. */
#ifndef NAM_RUNTIME_CPU_BYPASS_H
#define NAM_RUNTIME_CPU_BYPASS_H

#include "dispatch.h"

bool bypass_pays(const Dispatch *dispatch, uint64_t cache_bytes);

/* The cells whose index is `phase`, modulo `period`, have streamed elements that start a line. */
typedef struct {
    uint64_t phase, period; /* the second is a power of two */
} Grain;

/* For the first per-cell argument that is only written. */
Grain grain_of(const Dispatch *dispatch);

#endif
