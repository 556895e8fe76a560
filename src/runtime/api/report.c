/* Publishing errors, and the list of open devices, which supplies a handler where a call has no device. */
#include "api.h"

static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static nam_device *devices; /* newest first */
static Handler last_resort;

void devices_add(nam_device *device) {
    pthread_mutex_lock(&devices_lock);
    device->next = devices;
    devices = device;
    pthread_mutex_unlock(&devices_lock);
}

void devices_remove(nam_device *device) {
    pthread_mutex_lock(&devices_lock);
    nam_device **link = &devices;
    while (*link != device) link = &(*link)->next;
    *link = device->next;
    pthread_mutex_unlock(&devices_lock);
}

void devices_visit(void (*visit)(nam_device *device, const void *context), const void *context) {
    pthread_mutex_lock(&devices_lock);
    for (nam_device *device = devices; device; device = device->next) {
        device_lock(&device->core);
        visit(device, context);
        device_unlock(&device->core);
    }
    pthread_mutex_unlock(&devices_lock);
}

/* The parent's devices stay as they are, unlisted, and refuse every call. */
IN_FORKED_CHILD {
    pthread_mutex_init(&devices_lock, NULL);
    for (nam_device *device = devices; device; device = device->next) {
        pthread_mutex_init(&device->core.lock, NULL);
        device->core.output = (Output)OUTPUT_INITIALIZER;
        device->is_inherited = true;
        error_format(&device->core.loss, NAM_ERROR_DEVICE_LOST,
                     "%s was opened by the parent process, and its threads did not survive the fork" HELP
                     "open a device in the child, or fork before nam_open",
                     device->core.adapter.name);
    }
    devices = NULL;
}

void nam_set_error_handler(void (*on_error)(const nam_error *error, void *user), void *user) {
    pthread_mutex_lock(&devices_lock);
    last_resort = (Handler){on_error, user};
    pthread_mutex_unlock(&devices_lock);
}

static Handler thread_handler(void) {
    pthread_mutex_lock(&devices_lock);
    const nam_device *device = devices;
    while (device && !pthread_equal(device->opener, pthread_self())) device = device->next;
    Handler handler = device ? device->handler : last_resort;
    pthread_mutex_unlock(&devices_lock);
    return handler;
}

/* Replaces the back end's message for a lost device with one that names the nams in flight. */
static void note_loss(Device *core) {
    device_lock(core);
    if (!core->loss.code)
        error_format(
            &core->loss, NAM_ERROR_DEVICE_LOST,
            "%s was lost, with %s in flight" HELP
            "an access out of bounds, or a nam that outran the system's watchdog, can do this; close the device "
            "and open it again",
            core->adapter.name, NAMS_IN_FLIGHT(core));
    error_repeat(&core->loss);
    device_unlock(core);
}

nam_status report(Device *core, Site site, nam_status status, Error *kept) {
    if (core && status == NAM_ERROR_DEVICE_LOST) note_loss(core);
    error_publish(core ? device_of(core)->handler : thread_handler(), site, kept);
    return status;
}

nam_status refuse_release(void) {
    return failure(NAM_ERROR_NOT_A_NAM, "this call was compiled by another release of Nam" REBUILD_HELP);
}

nam_status refuse_call(Site site, const char *call, const char *what) {
    if (site.is_foreign) return report(NULL, site, refuse_release(), NULL);
    nam_status status =
        failure(NAM_ERROR_BAD_ARGUMENT,
                "the %s of %s is NULL" HELP "the call that made it failed: look for an earlier error", what, call);
    return report(NULL, site, status, NULL);
}
