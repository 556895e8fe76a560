/* A program may exit with devices open and work in flight. */
#include "device.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const double GRACE_SECONDS = 5;

static atomic_bool has_begun;
static _Atomic pid_t process; /* a child of fork has none of the driver's threads to wait for */

/* A software driver compiles on threads of its own, which crash once exit has destroyed its compiler's globals. */
static void let_finish(nam_device *device, const void *unused) {
    (void)unused;
    uint64_t completed;
    if (device->adapter.kind != ADAPTER_SOFTWARE || device->queue.completed == device->queue.submitted) return;
    device->backend->wait(device->state, device->queue.submitted, fmin(device->timeout_seconds, GRACE_SECONDS),
                          &completed);
}

static void note_exit(void) {
    if (!atomic_exchange(&has_begun, true) && process == getpid()) devices_visit(let_finish, NULL);
}

/* Handlers run in reverse order, so one is added again once a driver has been loaded and has added its own. */
void exit_watch(const nam_device *device) {
    static atomic_bool is_watched[2];
    process = getpid();
    if (!atomic_exchange(&is_watched[device->adapter.kind == ADAPTER_SOFTWARE], true)) atexit(note_exit);
}

bool exit_has_begun(void) { return has_begun; }
