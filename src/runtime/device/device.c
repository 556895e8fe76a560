/* Opening, waiting for and closing a device, and what every public call does on its way in and out. */
#include "device.h"

#include "adapter.h"
#include "runtime/flow/flow.h"
#include "runtime/fusion/fusion.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_STACK_BYTES (16 * KIB)
#define DEFAULT_PRINT_BYTES MIB
#define MAX_STACK_BYTES GIB
#define MAX_PRINT_BYTES (512 * MIB)

static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static nam_device *devices; /* newest first */

void devices_visit(void (*visit)(nam_device *device, const void *context), const void *context) {
    pthread_mutex_lock(&devices_lock);
    for (nam_device *device = devices; device; device = device->next) {
        device_lock(device);
        visit(device, context);
        device_unlock(device);
    }
    pthread_mutex_unlock(&devices_lock);
}

/* The parent's devices stay as they are, unlisted, and refuse every call. */
IN_FORKED_CHILD {
    pthread_mutex_init(&devices_lock, NULL);
    for (nam_device *device = devices; device; device = device->next) {
        pthread_mutex_init(&device->lock, NULL);
        device->output = (Output)OUTPUT_INITIALIZER;
        device->is_inherited = true;
        error_format(&device->loss, NAM_ERROR_DEVICE_LOST,
                     "%s was opened by the parent process, and its threads did not survive the fork" HELP
                     "open a device in the child, or fork before nam_open",
                     device->adapter.name);
    }
    devices = NULL;
}

static Handler thread_handler(void) {
    pthread_mutex_lock(&devices_lock);
    const nam_device *device = devices;
    while (device && !pthread_equal(device->opener, pthread_self())) device = device->next;
    Handler handler = device ? device->handler : (Handler){0};
    pthread_mutex_unlock(&devices_lock);
    return handler;
}

/* Replaces the back end's bare word of a loss with one that names the nams in flight. */
static void note_loss(nam_device *device) {
    device_lock(device);
    if (!device->loss.code)
        error_format(
            &device->loss, NAM_ERROR_DEVICE_LOST,
            "%s was lost, with %s in flight" HELP
            "an access out of bounds, or a nam that outran the system's watchdog, can do this; close the device "
            "and open it again",
            device->adapter.name, NAMS_IN_FLIGHT(device));
    error_repeat(&device->loss);
    device_unlock(device);
}

nam_status device_report(nam_device *device, Site site, nam_status status, Error *kept) {
    if (device && status == NAM_ERROR_DEVICE_LOST) note_loss(device);
    error_publish(device ? device->handler : thread_handler(), site, kept);
    return status;
}

nam_status report_null(Site site, const char *call, const char *what) {
    nam_status status =
        failure(NAM_ERROR_BAD_ARGUMENT,
                "the %s of %s is NULL" HELP "the call that made it failed: look for an earlier error", what, call);
    return device_report(NULL, site, status, NULL);
}

nam_status device_enter(nam_device *device) {
    device_lock(device);
    return device->loss.code;
}

nam_status device_leave(nam_device *device, Site site, nam_status status) {
    device_unlock(device);
    output_print_if_due(&device->output);
    return status ? device_report(device, site, status, NULL) : NAM_OK;
}

static void trim_heaps(nam_device *device) {
    for (int kind = 0; kind < MEMORY_KINDS; kind++) heap_trim(&device->heaps[kind]);
}

void device_replace_workspace(nam_device *device, Range *workspace) {
    queue_free_after(device, device->workspace, device->queue.submitted);
    device->workspace = workspace;
    device->workspace_version++;
}

nam_status device_allocate(nam_device *device, MemoryKind kind, uint64_t size, Range **range) {
    nam_status status = heap_allocate(&device->heaps[kind], size, range);
    if (status != NAM_ERROR_OUT_OF_MEMORY) return status;
    device_replace_workspace(device, NULL);
    TRY(queue_wait(device, device->queue.submitted));
    trim_heaps(device);
    return heap_allocate(&device->heaps[kind], size, range);
}

nam_status device_flush(nam_device *device, Place place, uint64_t size) {
    return place.memory->incoherent && size ? device->backend->flush(device->state, place, size) : NAM_OK;
}

nam_status device_invalidate(nam_device *device, Place place, uint64_t size) {
    return place.memory->incoherent && size ? device->backend->invalidate(device->state, place, size) : NAM_OK;
}

static nam_status take_options(nam_device *device, const nam_options *options) {
    if (options->stack_bytes > MAX_STACK_BYTES || options->print_bytes > MAX_PRINT_BYTES)
        return failure(NAM_ERROR_LIMIT,
                       "nam_options has stack_bytes = %zu and print_bytes = %zu, but the limits are %" PRIu64
                       " and %" PRIu64 HELP "stack_bytes is the stack of one cell; leave a field zero for its default",
                       options->stack_bytes, options->print_bytes, MAX_STACK_BYTES, MAX_PRINT_BYTES);
    device->handler = (Handler){options->on_error, options->user};
    device->timeout_seconds = options->timeout_seconds > 0 ? options->timeout_seconds : INFINITY;
    device->stack_was_given = options->stack_bytes;
    device->stack_bytes = options->stack_bytes ? options->stack_bytes : DEFAULT_STACK_BYTES;
    device->print_bytes = options->print_bytes ? options->print_bytes : DEFAULT_PRINT_BYTES;
    return NAM_OK;
}

static nam_status start(nam_device *device, const nam_options *options) {
    TRY(take_options(device, options));
    TRY(adapter_choose(options->device, &device->adapter));
    adapter_lessen(&device->adapter);
    if (!profile_is_wanted()) device->adapter.abilities &= ~(uint32_t)ABILITY_STATISTICS;
    device->backend = device->adapter.backend;
    TRY(device->backend->open(&device->adapter, &device->state));
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        device->heaps[kind] = (Heap){.backend = device->backend, .state = device->state, .kind = (MemoryKind)kind};
    device->traits = device->adapter.traits;
    device->unknown_traits = device->adapter.unknown_traits;
    device->opener = pthread_self();
    pthread_mutex_init(&device->lock, NULL);
    pthread_mutex_init(&device->probe_lock, NULL);
    pthread_mutex_init(&device->window.lock, NULL);
    device->copier = (Copier)COPIER_INITIALIZER;
    device->output = (Output)OUTPUT_INITIALIZER;
    return NAM_OK;
}

static void take_down(nam_device *device) {
    nam_window_close(device);
    device->backend->stop(device->state);
    queue_stop(device);
    flows_free_all(device);
    kernels_free_all(device);
    composites_free_all(device);
    vectors_free_all(device);
    heap_free(device->workspace);
    trim_heaps(device);
    device->backend->close(device->state);
    output_print(&device->output);
    free(device);
}

/* The other unknown traits wait for a nam that needs them, but nam_info must know this one. */
static nam_status probe_subnormals(nam_device *device) {
    TRY(probe_traits(device, NAM_TRAIT_FUSED_DOT));
    if (device->traits & NAM_TRAIT_FUSED_DOT) device->adapter.info.flushes_subnormals = false;
    return NAM_OK;
}

static nam_status open_device(const nam_options *options, nam_device **opened) {
    nam_device *device = calloc(1, sizeof *device);
    nam_status status = device ? start(device, options) : no_host_memory();
    if (status) {
        free(device);
        return status;
    }
    status = probe_subnormals(device);
    if (status) {
        take_down(device);
        return status;
    }
    device_lock(device);
    if (profile_is_wanted()) profile_start(device);
    device_unlock(device);
    *opened = device;
    return NAM_OK;
}

nam_device *nam_open_(NAM_SITE_, size_t options_size, const nam_options *given) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    nam_options options = {0};
    if (given) memcpy(&options, given, least(options_size, sizeof options));
    nam_device *device;
    if (open_device(&options, &device)) {
        error_publish((Handler){options.on_error, options.user}, (Site){file, line}, NULL);
        return NULL;
    }
    pthread_mutex_lock(&devices_lock);
    device->next = devices;
    devices = device;
    pthread_mutex_unlock(&devices_lock);
    exit_watch(device);
    return device;
}

const nam_device_info *nam_info(const nam_device *device) {
    static const nam_device_info nothing = {.name = "", .driver = ""};
    return device ? &device->adapter.info : &nothing;
}

nam_status nam_wait_(NAM_SITE_, nam_device *device) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = {file, line};
    if (!device) return report_null(site, "nam_wait", "device");
    nam_status status = device_enter(device);
    if (!status) status = queue_wait(device, device->queue.submitted);
    if (!status && device->fault.code) {
        status = error_repeat(&device->fault);
        device->fault.code = NAM_OK;
    }
    return device_leave(device, site, status);
}

/* Nothing can stop a nam that does not end, and taking its memory away could crash the host. */
static void abandon(nam_device *device) {
    static _Atomic(nam_device *) abandoned;
    flows_revoke_all(device);
    vectors_revoke_all(device);
    device->next = atomic_exchange(&abandoned, device);
}

void nam_close(nam_device *device) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    if (!device || device->is_inherited) return;
    nam_status status = nam_wait_(NULL, 0, device);
    device_lock(device);
    device_leave(device, (Site){0}, flows_check_ended(device, false));
    pthread_mutex_lock(&devices_lock);
    nam_device **link = &devices;
    while (*link != device) link = &(*link)->next;
    *link = device->next;
    pthread_mutex_unlock(&devices_lock);
    copier_stop(&device->copier);
    if (device->profile) profile_stop(device);
    if (status == NAM_ERROR_TIMEOUT)
        abandon(device);
    else
        take_down(device);
}

void nam_sync_(NAM_SITE_, const nam_space *space) {
    if (!space || (space->tile_size_x | space->tile_size_y | space->tile_size_z) <= 1) return;
    nam_status status =
        failure(NAM_ERROR_DIRECT_SYNC,
                "nam_sync in a direct call cannot wait for the rest of a tile of %zu x %zu x %zu cells" HELP
                "launch the nam with nam_run, or call it on a point with a tile of one cell",
                space->tile_size_x, space->tile_size_y, space->tile_size_z);
    device_report(NULL, (Site){file, line}, status, NULL);
}
