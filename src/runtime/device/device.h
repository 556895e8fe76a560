/* An open device. One lock guards all that threads share in it, and is never held while waiting for work, compiling,
 * copying the user's data or calling the user's handler. Recording a dispatch takes it only at a flow's first use of a
 * vector or a nam.
 *
 * Locks nest in this order: the list of devices, a kernel or a mirror, the probe or the window, the device, the
 * handles. */
#ifndef NAM_RUNTIME_DEVICE_H
#define NAM_RUNTIME_DEVICE_H

#include "queue.h"
#include "runtime/memory/heap.h"
#include "runtime/reports/print.h"
#include "runtime/reports/profile.h"
#include "runtime/support/containers.h"
#include "runtime/support/copier.h"
#include "runtime/support/float_environment.h"
#include "runtime/window/window.h"

typedef struct Vector Vector;
typedef struct Kernel Kernel;
typedef struct Mirror Mirror;

enum { VALID_MARKS = 4096 }; /* the other mark slots are the profile's */

typedef struct {
    uint64_t number; /* nam_mark.serial_ of the slot's latest mark */
    uint64_t serial; /* by which it has been reached, or 0 */
    bool is_open;    /* its flow is still recording */
} Mark;

typedef struct {
    Map composites;          /* by the hash of the recipe */
    uint64_t flow_count;     /* that have had a group */
    uint64_t fused, widened; /* dispatches so far */
} Fusion;

struct nam_device {
    /* Constant while it is open. */
    Adapter adapter;
    const Backend *backend;
    void *state;
    Handler handler;
    double timeout_seconds;
    uint64_t stack_bytes, print_bytes;
    bool stack_was_given;
    pthread_t opener;
    bool is_inherited; /* from the parent of this process */

    /* With locks of their own. */
    nam_device *next;
    Copier copier;
    Output output;
    Window window;
    pthread_mutex_t probe_lock;
    _Atomic uint32_t traits, unknown_traits;
    void *probes[3]; /* programs */

    pthread_mutex_t lock;
    Heap heaps[MEMORY_KINDS];
    Queue queue;
    Range *workspace; /* stacks and scratch, which every flow reuses */
    uint64_t workspace_version;
    Error fault; /* until a nam_wait has returned it */
    Error loss;  /* for good */
    bool has_seen_exit;

    Vector *vectors;
    Vector *limbo;                        /* freed, but open flows may reach them through stored pointers */
    uint64_t stored_use, stored_write;    /* the last serials that followed stored pointers */
    uint64_t follower_count;              /* flows that have come to follow them, ever */
    Flow *first_follower, *last_follower; /* of those that still do */

    Kernel *kernels, *unloaded_kernels;
    Map kernel_of; /* by the function's address */
    Mirror *mirrors;
    uint32_t last_tag;
    Fusion fusion;

    Flow *open_flows, *spare_flows;
    unsigned spare_flow_count;

    uint64_t mark_count;
    Mark marks[VALID_MARKS];
    Profile *profile; /* or NULL */
};

static inline void device_lock(nam_device *device) { pthread_mutex_lock(&device->lock); }
static inline void device_unlock(nam_device *device) { pthread_mutex_unlock(&device->lock); }

/* Locks a device, even if it then fails because the device is lost. */
nam_status device_enter(nam_device *device);

/* Ends a public call: unlocks, and reports `status` unless it is NAM_OK. */
nam_status device_leave(nam_device *device, Site site, nam_status status);

/* Publishes the drafted error; see error_publish. Unlocked. With no device to ask, the error goes to the handler of the
 * last open device that this thread opened. */
nam_status device_report(nam_device *device, Site site, nam_status status, Error *kept);

/* Reports that `call` was given no device or flow. */
nam_status report_null(Site site, const char *call, const char *what);

/* Locked. When memory is short it waits for freed memory to come back, and gives up the lock meanwhile. */
nam_status device_allocate(nam_device *device, MemoryKind kind, uint64_t size, Range **range);

/* Locked. The old workspace goes once the work so far has run. */
void device_replace_workspace(nam_device *device, Range *workspace);

/* For all mapped memory: after the host has written it, and before the host reads it. Locked or not. */
nam_status device_flush(nam_device *device, Place place, uint64_t size);
nam_status device_invalidate(nam_device *device, Place place, uint64_t size);

/* Calls `visit` for each open device, with its lock held. */
void devices_visit(void (*visit)(nam_device *device, const void *context), const void *context);

/* For each device that is opened. */
void exit_watch(const nam_device *device);
bool exit_has_begun(void);

#endif
