/* What memory.c and its twins share. */
#ifndef BENCH_WORKLOADS_MEMORY_H
#define BENCH_WORKLOADS_MEMORY_H

#include "job.h"

#include <stdlib.h>

enum { KEYS, RESULTS };

/* Fills a block of 16 to 76 bytes, and walks it in an order that no compiler can foresee. */
SHARED uint32_t walk_a_block(uint32_t key) {
    uint32_t count = 4 + key % 16, *words = (uint32_t *)malloc(count * sizeof *words);
    if (!words) return 0;
    for (uint32_t i = 0; i < count; i++) words[i] = key = key * 1664525 + 1013904223;
    for (int step = 0; step < 2; step++) key = words[(key >> 8) % count];
    free(words);
    return key;
}

/* The host's own work on either side of an offloaded loop: it writes both arrays, and reads the one that has changed.
 */
static inline void prepare_arrays(float *x, float *y, size_t count) {
    for (size_t i = 0; i < count; i++) x[i] = (float)(i & 1023), y[i] = 1;
}

static inline uint32_t sum_of_array(const float *y, size_t count) {
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += (uint32_t)(int32_t)y[i];
    return sum;
}

#endif
