/* NAM_PROFILE and NAM_TRACE. While either is set, each task runs alone between two marks on the device's clock, and is
 * counted and traced once it has run. All functions but profile_is_wanted need the device's lock. */
#ifndef NAM_RUNTIME_DEVICE_PROFILE_H
#define NAM_RUNTIME_DEVICE_PROFILE_H

#include "device.h"

/* A task or a transfer, as the reports show it. */
typedef struct {
    const char *name;
    uint32_t tag;                /* tells nams of one name apart */
    uint64_t bytes;              /* read plus written */
    const uint32_t *size, *tile; /* three each; these and the program are NULL unless the work is a dispatch */
    void *program;
    bool follows_barrier;
} Work;

bool profile_is_wanted(void);

/* Gives the device a profile, or warns that it cannot. */
void profile_start(Device *device);

/* Prints the totals, ends the trace and frees the profile. */
void profile_stop(Device *device);

/* The commands that go before and after a task's own. */
nam_status profile_before(Device *device);
nam_status profile_after(Device *device, const Work *work);

/* Notes a call that began at `start` on the host's clock, and ends now. */
void profile_host_call(Device *device, const Work *work, double start);

/* Reports the tasks that have run, and forgets those that were discarded. Never call it while a list is open. */
void profile_collect(Device *device);

#endif
