/* Reductions and scans over a tile, whose cells all wait at a barrier meanwhile. */
#ifndef NAM_RUNTIME_CPU_COMBINE_H
#define NAM_RUNTIME_CPU_COMBINE_H

#include <stdbool.h>
#include <stddef.h>

/* Answers the request of the nam_combiner_ at the start of tile memory, if it has one. */
void combine_if_requested(char *tile_memory, size_t cells, bool scans);

#endif
