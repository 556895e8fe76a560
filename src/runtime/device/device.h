/* The core of an open device: a back end, its heaps and its queue. It knows nothing of vectors, kernels or flows.
 *
 * Its lock guards all that threads share, here and in the layers above, where "locked" and "unlocked" in a comment say
 * whether the caller holds it. The lock is never held while waiting for work, compiling, copying the user's data or
 * calling the user's handler. Locks nest in this order: the list of devices, a kernel or a mirror, wrapped memory, the
 * probes or the window, the device, the handles. */
#ifndef NAM_RUNTIME_DEVICE_DEVICE_H
#define NAM_RUNTIME_DEVICE_DEVICE_H

#include "faults.h"
#include "queue.h"
#include "runtime/reports/print.h"
#include "runtime/support/copier.h"

typedef struct Profile Profile; /* private to profile.c */

/* The mark slots of nam_flow_mark come first, and the tuner's last. The others are the profile's. */
enum { USER_MARKS = 4096, TUNER_MARKS = 512 };

struct Device {
    /* Constant while the device is open. */
    Adapter adapter;
    const Backend *backend;
    void *state; /* the back end's */
    double timeout_seconds;
    bool (*is_interrupted)(void *user); /* or NULL */
    void *user;
    uint64_t stack_bytes, print_bytes, heap_bytes;
    bool stack_was_given;

    /* With locks of their own. */
    Copier copier;
    Output output;
    pthread_mutex_t probe_lock;
    _Atomic uint32_t traits, unknown_traits;
    void *probes[3]; /* programs */

    pthread_mutex_t lock; /* for the rest */
    Heap heaps[MEMORY_KINDS];
    Queue queue;
    Range *workspace;           /* the stacks and scratch of the cells in flight, which every flow reuses */
    uint64_t workspace_version; /* counts its replacements */
    SymbolTable symbols;
    Error fault;      /* the first on the device, until a nam_wait has returned it */
    Error loss;       /* set for good once the device is lost */
    Profile *profile; /* or NULL */
};

/* Opens a zeroed Device, which must then not move. A failure leaves nothing to close. */
nam_status device_open(Device *device, const nam_options *options);

/* Closing takes two steps, between which the layers above give back their memory and programs. */
void device_stop(Device *device);
void device_close(Device *device);

static inline void device_lock(Device *device) { pthread_mutex_lock(&device->lock); }
static inline void device_unlock(Device *device) { pthread_mutex_unlock(&device->lock); }

/* Takes the lock, and then fails if the device is lost. The caller holds the lock either way. */
static inline nam_status device_enter(Device *device) {
    device_lock(device);
    return device->loss.code;
}

/* Locked. When memory is short, it gives up the lock and waits for freed memory to come back. */
nam_status device_allocate(Device *device, MemoryKind kind, uint64_t size, Range **range);

/* Gives the driver the empty blocks of all heaps, which may share its memory. */
void device_trim_heaps(Device *device);

/* Locked. The old workspace is freed once the work so far has run. */
void device_replace_workspace(Device *device, Range *workspace);

/* For all mapped memory: after the host has written it, and before the host reads it. Locked or not. */
nam_status device_flush(Device *device, Place place, uint64_t size);
nam_status device_invalidate(Device *device, Place place, uint64_t size);

/* Unlocked. Finds out whether the device has those of `traits` that are still unknown. */
nam_status probe_traits(Device *device, uint32_t traits);

#endif
