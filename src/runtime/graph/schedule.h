/* Scheduling: each step goes at the earliest level that its hazards allow. Steps of one level may run at once, and one
 * barrier lies between levels, which is the fewest possible. It knows nothing of devices. */
#ifndef NAM_RUNTIME_GRAPH_SCHEDULE_H
#define NAM_RUNTIME_GRAPH_SCHEDULE_H

#include "runtime/support/containers.h"

enum { ACCESS_READ = 1 << 0, ACCESS_WRITE = 1 << 1 };

/* Bytes [begin, end) of a resource. With a mode of 0 or an empty range it is no hazard, and nothing else is read. */
typedef struct {
    uint64_t begin, end;
    uint32_t resource, mode;
} Access;

static inline bool accesses_overlap(const Access *a, const Access *b) {
    return a->resource == b->resource && max(a->begin, b->begin) < min(a->end, b->end);
}

typedef struct {
    uint32_t first_access, access_count;
    uint32_t level;   /* the result, from 1 */
    uint8_t indirect; /* ACCESS_* of its indirect accesses, which may reach any addressed resource */
    bool prints;      /* comes after the earlier steps that print */
    bool is_fence;    /* comes after all earlier steps, and is the first of the later ones */
} Step;

/* The last levels that read and wrote something. */
typedef struct {
    uint32_t read, write;
} Levels;

typedef struct {
    bool addressed;
    uint64_t begin, end; /* set by the scheduler: the hull of the accesses */
} Resource;

/* A node of a resource's tree of ranges. */
typedef struct {
    Levels all, any; /* for accesses that cover the node, and that touch it */
    uint32_t halves[2];
} RangeNode;

typedef struct {
    LIST(Step) steps;
    LIST(Access) accesses;
    LIST(Resource) resources;
    LIST(uint32_t) order; /* the result: the steps by level, and as recorded within one */
    LIST(RangeNode) nodes;
    LIST(uint32_t) level_starts;
} Schedule;

/* From the steps, accesses and resources. Time is linear in the accesses, times the bits of an offset at worst. */
nam_status schedule_build(Schedule *schedule);

/* Empties it, and keeps the memory. */
void schedule_clear(Schedule *schedule);
void schedule_free(Schedule *schedule);

#endif
