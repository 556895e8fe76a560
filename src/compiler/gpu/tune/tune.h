/* Passes that only make a nam faster on a GPU. A cell waits hundreds of cycles for each load that it needs, so most of
 * them start loads early, several at once. They may, since the signature says which memory nothing writes.
 *
 * They need optimised code whose effects have been found, and come before lowering. */
#ifndef NAM_GPU_TUNE_TUNE_H
#define NAM_GPU_TUNE_TUNE_H

#include "analysis/graph.h"
#include "kernel/kernel.h"

/* Moves the loads that have this flag to new blocks before a region, under their conditions, and returns the first. The
 * region has no loop, and its one way in has no phi. */
#define MOVABLE "nam.movable"
Block gather_loads(FlowGraph region);

#endif
