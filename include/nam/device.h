/* Devices. Any thread may use a device; nam_close must be the last call on it. */
#ifndef NAM_DEVICE_H
#define NAM_DEVICE_H

#include "error.h"

typedef struct nam_device nam_device;

/* Zero fields mean defaults. */
typedef struct nam_options {
    /* "cpu", "vulkan", an index or part of a name. Default: $NAM_DEVICE, else the best device there is. */
    const char *device;
    /* Takes each error in place of stderr, on the thread whose call failed. */
    void (*on_error)(const nam_error *error, void *user);
    void *user;
    double timeout_seconds; /* the longest that a wait may take; default: no limit */
    size_t stack_bytes;     /* each cell's stack, for recursion, VLAs and alloca; default: 16 KiB */
    size_t print_bytes;     /* room for what the nams of one flow print; default: 1 MiB */
    size_t heap_bytes;      /* room for what nams allocate with malloc, reserved on first use; default: 64 MiB */
    /* A wait that takes long calls this with `user` about 20 times a second, and ends with E2006 once it returns true.
     * It must not use the device. */
    bool (*is_interrupted)(void *user);
    /* On the cpu device, a nam that follows a bad pointer or divides by zero is then a fault, and does not end the
     * process. This adds handlers for SIGSEGV, SIGBUS and SIGFPE, which pass on the signals of all other code. */
    bool catches_crashes;
} nam_options;

/* Owned by the library. */
typedef struct nam_device_info {
    const char *name;
    const char *driver;
    bool is_gpu;
    size_t memory_bytes;
    size_t max_vector_bytes;
    size_t tile_memory_bytes;
    size_t max_tile_cells;
    size_t max_tile_size[3];
    size_t subgroup_size;
    size_t max_loop_iterations; /* nonzero if the driver cuts longer loops short, which is a fault (E3003) */
    bool flushes_subnormals;    /* float subnormals may become zero */
    bool is_integrated;         /* a GPU that shares the host's memory */
    /* Whether fragments of each type, and so nam_matmul_fast, run on matrix units. */
    bool has_half_matrices, has_bf16_matrices, has_int8_matrices;
} nam_device_info;

/* nam_device *nam_open(const nam_options *options): NULL on failure. Options may be NULL. */
#define nam_open(...) (nam_require_library_(), nam_open_(NAM_HERE_, __VA_ARGS__))

/* nam_status nam_wait(nam_device *): waits for all that was submitted, gives wrapped memory back to the host, and
 * returns and clears a fault. */
#define nam_wait(device) nam_wait_(NAM_HERE_, device)

/* Waits, then frees the device with all its vectors and replays. It reports a fault that no wait has returned, and a
 * flow with recorded work that is still open. Takes NULL. */
NAM_API void nam_close(nam_device *device);

/* Valid until the device is closed. Never NULL: a NULL device has an empty name and zero limits. */
NAM_API const nam_device_info *nam_info(const nam_device *device);

/* The devices that nam_open can choose from, without opening them. The info is NULL past the last. */
NAM_API size_t nam_device_count(void);
NAM_API const nam_device_info *nam_device_at(size_t index);

NAM_API nam_device *nam_open_(NAM_SITE_, const nam_options *options);
NAM_API nam_status nam_wait_(NAM_SITE_, nam_device *device);

#endif
