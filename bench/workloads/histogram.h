/* What histogram.c and its twins share. */
#ifndef BENCH_WORKLOADS_HISTOGRAM_H
#define BENCH_WORKLOADS_HISTOGRAM_H

#include <stddef.h>

enum { BYTES, BINS };

/* A tile has a cell for each bin. */
enum { BIN_COUNT = 256, BYTES_PER_TILE = 1 << 15 };

static inline size_t tiles_for(size_t bytes) { return (bytes + BYTES_PER_TILE - 1) / BYTES_PER_TILE; }

#endif
