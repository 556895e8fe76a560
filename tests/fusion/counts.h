/* A look at what the runtime has done with a device's flows. */
#ifndef NAM_TEST_FUSION_COUNTS_H
#define NAM_TEST_FUSION_COUNTS_H

#include <nam.h>

/* Counts of dispatches. */
typedef struct {
    uint64_t fused, packed;
} counts;

/* The counts since the last call. */
counts take_counts(nam_device *device);

#endif
