/* Fusion and widening: as a flow ends, runs of its dispatches are replaced by composites, programs that the runtime
 * composes from the nams' cell functions. They only ever save time, so a failure to make one is no error. */
#ifndef NAM_RUNTIME_FUSION_FUSION_H
#define NAM_RUNTIME_FUSION_FUSION_H

#include "group.h"
#include "runtime/reports/profile.h"

/* A recipe that a device has met. It lasts until the device closes. */
struct Composite {
    /* Constant. */
    Recipe recipe;
    uint32_t offsets[MAX_MEMBERS]; /* as in Group */
    uint32_t argument_bytes, argument_align, tile;
    uint32_t traffic; /* see group_traffic */
    char name[160];   /* "scale + add, 4 wide" */

    /* Under the device's lock. */
    void *program;                   /* once set, it stays */
    bool was_tried;                  /* some thread is compiling it, or has */
    uint64_t first_flow, last_flow;  /* that had it */
    double savings, savings_in_flow; /* in seconds: over all flows, and in the last */
};

/* Unlocked, since it may compile. Gives the dispatches their roles; the step of a composite's first takes over the
 * accesses of the rest. A flow that `is_kept` is expected to run many times. */
void fuse_flow(Flow *flow, bool is_kept);

/* Locked. The command for a task with ROLE_FIRST, and for those that it has absorbed. */
nam_status composite_encode(Flow *flow, const Task *first);

/* Locked. Makes the report of a task with ROLE_FIRST that of the whole composite. */
void composite_describe(const Task *first, Work *work);

/* Once the back end has stopped. */
void composites_free_all(nam_device *device);

#endif
