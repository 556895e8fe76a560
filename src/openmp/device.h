/* OpenMP's devices, and the work that each has put off.
 *
 * A construct holds its device's lock from start to end. It records its work in a flow that stays open, so that regions
 * fuse and share a submission. The host waits only where it could observe the work: for data that it reads, for output,
 * at a clock, and at exit. */
#ifndef NAM_OPENMP_DEVICE_H
#define NAM_OPENMP_DEVICE_H

#include "containers.h"
#include "errors.h"
#include "nam/flow.h"

#include <stdatomic.h>

/* A download that is on its way to Device.readback. */
typedef struct {
    void *host;
    size_t offset, bytes;
} Download;

typedef struct {
    int number;
    char *request;       /* for nam_options.device, or NULL */
    atomic_bool is_busy; /* it has work that nobody has waited for */

    pthread_mutex_t lock; /* for the rest */
    nam_device *nam;      /* NULL until the first use */
    nam_flow *flow;       /* or NULL */
    unsigned task_count;  /* in that flow */
    const void *first_region;
    bool has_regions; /* since the host last waited for anything */

    bool stores_pointers; /* some region may have, so the host may hold addresses that lie in no block */

    /* memory.c */
    RangeSet blocks;      /* by the device's address */
    RangeSet displaced;   /* pointers that the program was given, and that lie outside their blocks */
    uint64_t freed_bytes; /* since the last wait */
    nam_view_ readback;
    LIST(Download) downloads;

    /* mappings.c */
    RangeSet mappings; /* by the host's address */
    RangeSet waiting;  /* attachments of pointers that are not mapped themselves, by the pointer's address */
    struct Mapping *offset_mappings; /* those that start after their base */
    uint64_t construct_count;

    /* registry.c */
    uint64_t file_count; /* of those registered so far, how many this device has seen */
    RangeSet regions, records;
    struct Variable *variables;
} Device;

/* The host's own number is the count. */
int device_count(void);
bool is_host(int64_t number);

/* Opens and locks a device, or gives NULL for the host. A number that is neither is fatal. `site` may be NULL. */
Device *device_enter(int64_t number, const Ident *site);
void device_leave(Device *device);

/* Calls `visit` with each open device, locked. */
void devices_visit(void (*visit)(Device *device, const void *context), const void *context);

/* The flow for one more task. `region` tells which region the task runs, and is NULL for a transfer. */
nam_flow *device_flow(Device *device, const void *region);

/* Starts the work that was put off. The second waits for it too; a fault is fatal. */
void device_submit(Device *device);
void device_wait(Device *device);

/* Call before waiting for one device, so that the others work meanwhile. */
void devices_submit_others(const Device *device);

/* Unlocked. Waits for all devices. The second is for callers that may be libnam's own threads, which do not wait. */
void devices_wait(void);
NAM_API void nam_omp_settle_(void);

bool exit_has_begun(void);

#endif
