/* Opening and closing the core of a device, and allocating from its heaps. */
#include "device.h"

#include "profile.h"
#include "runtime/adapter/adapter.h"

#include <math.h>

#define DEFAULT_STACK_BYTES (16 * KIB)
#define DEFAULT_PRINT_BYTES MIB
#define DEFAULT_HEAP_BYTES (64 * MIB)
#define MAX_STACK_BYTES GIB
#define MAX_PRINT_BYTES (512 * MIB)

void device_trim_heaps(Device *device) {
    for (int kind = 0; kind < MEMORY_KINDS; kind++) heap_trim(&device->heaps[kind]);
}

void device_replace_workspace(Device *device, Range *workspace) {
    queue_free_after(device, device->workspace, device->queue.submitted);
    device->workspace = workspace;
    device->workspace_version++;
}

nam_status device_allocate(Device *device, MemoryKind kind, uint64_t size, Range **range) {
    nam_status status = heap_allocate(&device->heaps[kind], size, range);
    if (status != NAM_ERROR_OUT_OF_MEMORY) return status;
    device_replace_workspace(device, NULL);
    TRY(queue_wait(device, device->queue.submitted));
    device_trim_heaps(device);
    return heap_allocate(&device->heaps[kind], size, range);
}

nam_status device_flush(Device *device, Place place, uint64_t size) {
    return place.memory->incoherent && size ? device->backend->flush(device->state, place, size) : NAM_OK;
}

nam_status device_invalidate(Device *device, Place place, uint64_t size) {
    return place.memory->incoherent && size ? device->backend->invalidate(device->state, place, size) : NAM_OK;
}

static nam_status take_options(Device *device, const nam_options *options) {
    if (options->stack_bytes > MAX_STACK_BYTES || options->print_bytes > MAX_PRINT_BYTES)
        return failure(NAM_ERROR_LIMIT,
                       "nam_options has stack_bytes = %zu and print_bytes = %zu, but the limits are %" PRIu64
                       " and %" PRIu64 HELP "stack_bytes is the stack of one cell; leave a field zero for its default",
                       options->stack_bytes, options->print_bytes, MAX_STACK_BYTES, MAX_PRINT_BYTES);
    if (options->heap_bytes > NAM_MAX_HEAP_BYTES)
        return failure(NAM_ERROR_LIMIT,
                       "nam_options.heap_bytes is %zu, but the limit is %" PRIu64 HELP "keep larger data in vectors",
                       options->heap_bytes, NAM_MAX_HEAP_BYTES);
    device->heap_bytes = options->heap_bytes ? options->heap_bytes : DEFAULT_HEAP_BYTES;
    device->timeout_seconds = options->timeout_seconds > 0 ? options->timeout_seconds : INFINITY;
    device->is_interrupted = options->is_interrupted;
    device->user = options->user;
    device->stack_was_given = options->stack_bytes;
    device->stack_bytes = options->stack_bytes ? options->stack_bytes : DEFAULT_STACK_BYTES;
    device->print_bytes = options->print_bytes ? options->print_bytes : DEFAULT_PRINT_BYTES;
    return NAM_OK;
}

static nam_status start(Device *device, const nam_options *options) {
    TRY(take_options(device, options));
    TRY(adapter_choose(options->device, &device->adapter));
    adapter_mask_capabilities(&device->adapter);
    if (!profile_is_wanted()) device->adapter.abilities &= ~(uint32_t)ABILITY_STATISTICS;
    device->adapter.stack_bytes = device->stack_bytes;
    device->adapter.catches_crashes = options->catches_crashes;
    device->backend = device->adapter.backend;
    TRY(device->backend->open(&device->adapter, &device->state));
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        device->heaps[kind] = (Heap){.backend = device->backend, .state = device->state, .kind = (MemoryKind)kind};
    device->traits = device->adapter.traits;
    device->unknown_traits = device->adapter.unknown_traits;
    pthread_mutex_init(&device->lock, NULL);
    pthread_mutex_init(&device->probe_lock, NULL);
    device->copier = (Copier)COPIER_INITIALIZER;
    device->output = (Output)OUTPUT_INITIALIZER;
    return NAM_OK;
}

/* The other unknown traits wait for a nam that needs them, but nam_info must know this one. */
static nam_status probe_subnormals(Device *device) {
    TRY(probe_traits(device, NAM_TRAIT_FUSED_DOT));
    if (device->traits & NAM_TRAIT_FUSED_DOT) device->adapter.info.flushes_subnormals = false;
    return NAM_OK;
}

nam_status device_open(Device *device, const nam_options *options) {
    TRY(start(device, options));
    nam_status status = probe_subnormals(device);
    if (status) {
        device_stop(device);
        device_close(device);
    } else if (profile_is_wanted()) {
        device_lock(device);
        profile_start(device);
        device_unlock(device);
    }
    return status;
}

void device_stop(Device *device) {
    device->backend->stop(device->state);
    queue_stop(device);
}

void device_close(Device *device) {
    for (size_t i = 0; i < COUNT_OF(device->probes); i++)
        if (device->probes[i]) device->backend->destroy_program(device->state, device->probes[i]);
    heap_free(device->workspace);
    device_trim_heaps(device);
    device->backend->close(device->state);
    output_print(&device->output);
}
