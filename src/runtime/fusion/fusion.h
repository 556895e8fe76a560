/* Kernel fusion and packing for SPIR-V devices. As a flow ends, groups of its dispatches are replaced by programs that
 * the runtime composes from the nams' cell functions. Fusion runs several dispatches as one; packing runs several cells
 * in one invocation, so that it moves their elements in 16-byte accesses. Both only save time, so a failure to make
 * such a program is no error. */
#ifndef NAM_RUNTIME_FUSION_FUSION_H
#define NAM_RUNTIME_FUSION_FUSION_H

#include "runtime/graph/graph.h"

/* The groups that a device has met, under its lock. */
typedef struct {
    Device *device;
    Map candidates;         /* by the hash of the recipe */
    uint64_t flow_count;    /* of the flows that have had a group */
    uint64_t fused, packed; /* counts of dispatches, for the tests */
} FusionCache;

/* Unlocked, since it may compile. Gives the dispatches their roles, and the first step of each group the accesses of
 * the rest. A graph that `is_replayed` is expected to run many times. */
void fuse_graph(FusionCache *cache, TaskGraph *graph, bool is_replayed);

/* Locked. Drops the groups that have a member which the device has destroyed. */
void fusion_cache_collect(FusionCache *cache);

/* Call it once the back end has stopped. */
void fusion_cache_free(FusionCache *cache);

#endif
