/* The calls of nam/device.h: listing, opening, waiting for and closing devices. */
#include "api.h"

#include "runtime/adapter/adapter.h"
#include "runtime/device/profile.h"
#include "runtime/kernel/tuner.h"
#include "runtime/memory/wrapping.h"

#include <stdlib.h>

const char NAM_LIBRARY_MARK_ = 0;

size_t nam_device_count(void) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    return adapter_count();
}

const nam_device_info *nam_device_at(size_t index) {
    size_t count = nam_device_count();
    return index < count ? &adapter_at(index, count)->info : NULL;
}

static void connect_parts(nam_device *device) {
    Device *core = &device->core;
    device->vectors = (VectorPool){.device = core, .wrap_lock = PTHREAD_MUTEX_INITIALIZER};
    device->kernels = (KernelCache){.device = core, .vectors = &device->vectors};
    device->fusion = (FusionCache){.device = core};
    device->window = (Window){.device = core, .lock = PTHREAD_MUTEX_INITIALIZER};
    device->flows = (FlowPool){core, &device->vectors, &device->kernels, &device->fusion, .window = &device->window};
}

nam_device *nam_open_(NAM_SITE_, const nam_options *given) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = site_of(file, line);
    nam_status status = check_release(site);
    nam_options options = given && !status ? *given : (nam_options){0};
    Handler handler = {options.on_error, options.user};
    nam_device *device = calloc(1, sizeof *device);
    if (status || (device ? device_open(&device->core, &options) : no_host_memory())) {
        free(device);
        error_publish(handler, site, NULL);
        return NULL;
    }
    connect_parts(device);
    device->handler = handler;
    device->opener = pthread_self();
    devices_add(device);
    exit_watch(&device->core.adapter);
    return device;
}

const nam_device_info *nam_info(const nam_device *device) {
    static const nam_device_info nothing = {.name = "", .driver = ""};
    return device ? &device->core.adapter.info : &nothing;
}

static nam_status hand_back_wrapped(VectorPool *pool) {
    nam_status status = wrappings_enter(pool);
    if (!status) status = wrappings_hand_back(pool);
    wrappings_leave(pool);
    return status;
}

static nam_status wait_for_all(nam_device *device, Site site) {
    Device *core = &device->core;
    nam_status status = device_enter(core);
    if (!status && device->vectors.has_wrapped) status = hand_back_wrapped(&device->vectors);
    if (!status) status = queue_wait(core, core->queue.submitted);
    if (!status && device->kernels.unloaded) kernels_collect(&device->kernels);
    if (!status && core->fault.code) {
        status = error_repeat(&core->fault);
        core->fault.code = NAM_OK;
    }
    return finish_call(core, site, status);
}

nam_status nam_wait_(NAM_SITE_, nam_device *device) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    TRY(check_call(site_of(file, line), "nam_wait", device, "device"));
    nam_status status = wait_for_all(device, site_of(file, line));
    modules_collect();
    return status;
}

/* From the top layer down. */
static void take_down(nam_device *device) {
    window_close(&device->window);
    device_stop(&device->core);
    flows_free_all(&device->flows);
    fusion_cache_free(&device->fusion);
    kernel_cache_free(&device->kernels);
    vectors_free_all(&device->vectors);
    device_close(&device->core);
    free(device);
}

/* Nothing can stop a nam that does not end, and taking its memory away could crash the host. */
static void abandon(nam_device *device) {
    static _Atomic(nam_device *) abandoned;
    flows_revoke_all(&device->flows);
    vectors_revoke_all(&device->vectors);
    device->next = atomic_exchange(&abandoned, device);
}

void nam_close(nam_device *device) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    if (!device || device->is_inherited) return;
    Device *core = &device->core;
    nam_status status = wait_for_all(device, (Site){0});
    device_lock(core);
    tuner_await_compiler(&device->kernels, true);
    finish_call(core, (Site){0}, flows_check_ended(&device->flows, false));
    if (status == NAM_ERROR_TIMEOUT) modules_keep_all();
    devices_remove(device);
    copier_stop(&core->copier);
    if (core->profile) profile_stop(core);
    (status == NAM_ERROR_TIMEOUT ? abandon : take_down)(device);
    modules_collect();
}

/* Only a direct call of a nam comes here. */
void nam_sync_(NAM_SITE_, const nam_space *space) {
    if (!space || (space->tile_size_x | space->tile_size_y | space->tile_size_z) <= 1) return;
    nam_status status =
        failure(NAM_ERROR_DIRECT_SYNC,
                "nam_sync in a direct call cannot wait for the rest of a tile of %zu x %zu x %zu cells" HELP
                "launch the nam with nam_run, or call it on a point with a tile of one cell",
                space->tile_size_x, space->tile_size_y, space->tile_size_z);
    report(NULL, site_at(file, line), status, NULL);
}
