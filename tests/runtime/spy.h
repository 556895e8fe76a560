/* Stands between the runtime and the system, to count its calls, fail them and hold its work back. The tests link a
 * copy of the runtime in which a few imports are renamed, so the code is what users get. A device with one queue is
 * shown a second, for copies. */
#ifndef NAM_TEST_RUNTIME_SPY_H
#define NAM_TEST_RUNTIME_SPY_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A GPU of another vendor for the device to pose as. Zero leaves a property as it is. */
typedef struct {
    bool is_radv;            /* a discrete GPU under Mesa's driver for AMD */
    bool is_anv;             /* Mesa's driver for Intel */
    bool has_compute_family; /* a queue family that cannot draw */
    bool varies_subgroups;   /* a pipeline may require a subgroup size, which the real driver never sees */
    uint32_t subgroup_size, max_tile_cells;
} spy_pose;

/* After a reset the timeline goes on as if the work had run, and only one call tells the truth. */
typedef enum { SPY_NO_RESET, SPY_RESET_SEEN_BY_WAITS, SPY_RESET_SEEN_BY_SUBMITS } spy_reset;

typedef struct {
    /* What the test asks of the spy. */
    atomic_long fail_in;      /* the fallible call, of libc or of Vulkan, that fails: 1 is the next, 0 none */
    atomic_bool keep_failing; /* and all after it */
    atomic_bool lose_device;  /* Vulkan calls fail with a lost device, and allocations do not fail or count */
    atomic_bool hide_loader, hide_int64;
    atomic_long most_device_bytes; /* 0 for no limit */
    atomic_long address_shift;     /* added to the addresses of new buffers, on which no work may then run */
    _Atomic spy_reset reset;
    spy_pose pose; /* set it before the devices are first listed */

    /* Counts. */
    atomic_long failures;
    atomic_long host_blocks, mapped_bytes, vulkan_objects, device_bytes; /* alive */
    atomic_long submits, dispatches, binds, compute_barriers, pipelines, warm_caches, sparse_binds, blocked_waits;
    atomic_long timestamps;

    _Atomic(void *) bound;    /* the last pipeline */
    uint32_t pinned_size;     /* of the last pipeline's subgroups, or 0 */
    bool main_family_draws;   /* the first that the last device asked for */
    unsigned char pushed[32]; /* the start of the last push constants */
} spy_state;

extern spy_state spy;

/* Work that is submitted between these two seems not to end until the second. For one device at a time. */
void spy_hold(void);
void spy_release(void);

/* LeakSanitizer, if present, overlooks what this thread allocates between true and false. */
void spy_allow_leaks(bool allow);

/* Where the host sees an address of the device's, or NULL. */
const void *spy_mapped(uint64_t address);

/* What the runtime calls in place of the C library. */
void *spy_malloc(size_t size);
void *spy_calloc(size_t count, size_t size);
void *spy_realloc(void *block, size_t size);
void spy_free(void *block);
void *spy_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);
int spy_munmap(void *pages, size_t size);
int spy_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);
void *spy_dlopen(const char *name, int flags);
void *spy_dlsym(void *library, const char *name);

#endif
