/* A program may exit with devices open and work in flight. What its nams have printed, their faults, the profile and a
 * flow that it never ended are then reported. They go to stderr, since an error handler's data may have gone with
 * main's frame. */
#include "api.h"

#include "runtime/adapter/fork.h"
#include "runtime/device/profile.h"
#include "runtime/kernel/tuner.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* The longest that exit waits for a nam, which may never end. */
static const double GRACE_SECONDS = 5;

static atomic_bool has_begun, is_watched[ADAPTER_SOFTWARE + 1];

/* A child adds a handler of its own, since its exit may skip its parent's; see adapter/fork.c. */
IN_FORKED_CHILD {
    for (size_t kind = 0; kind < COUNT_OF(is_watched); kind++) is_watched[kind] = false;
}

/* A software driver compiles on threads of its own, which crash once exit has destroyed its compiler's globals. So all
 * of its work is awaited; elsewhere, only work that may have something to report. */
static void finish_work(Device *device) {
    uint64_t reporting = queue_last_report(&device->queue), completed;
    uint64_t serial = device->adapter.kind == ADAPTER_SOFTWARE || device->profile ? device->queue.submitted : reporting;
    if (serial <= device->queue.completed) return;
    nam_status status =
        device->backend->wait(device->state, serial, fmin(device->timeout_seconds, GRACE_SECONDS), &completed);
    if (status || queue_poll(device))
        error_publish((Handler){0}, (Site){0}, NULL);
    else if (device->queue.completed < reporting)
        warning("the program exits with %s still running, whose output and faults are lost" HELP
                "call nam_wait or nam_close first",
                NAMS_IN_FLIGHT(device));
}

static void report_leftovers(nam_device *device, const void *unused) {
    (void)unused;
    tuner_await_compiler(&device->kernels, true); /* the driver is about to take its compiler down */
    if (device->has_seen_exit || device->core.loss.code) return;
    device->has_seen_exit = true;
    finish_work(&device->core);
    output_print(&device->core.output);
    if (device->core.profile) profile_stop(&device->core);
    if (device->core.fault.code && error_repeat(&device->core.fault)) error_publish((Handler){0}, (Site){0}, NULL);
    if (flows_check_ended(&device->flows, true)) error_publish((Handler){0}, (Site){0}, NULL);
}

static void exit_report(void) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    has_begun = true;
    devices_visit(report_leftovers, NULL);
}

static void await_software_driver(nam_device *device, const void *unused) {
    (void)unused;
    Device *core = &device->core;
    if (core->adapter.kind != ADAPTER_SOFTWARE || core->loss.code) return;
    tuner_await_compiler(&device->kernels, false);
    uint64_t completed;
    if (core->queue.submitted > core->queue.completed)
        core->backend->wait(core->state, core->queue.submitted, fmin(core->timeout_seconds, GRACE_SECONDS), &completed);
}

/* A driver that is compiling for the first time adds exit handlers as it goes, and these would run before exit_report.
 * Only the destructors of the exiting thread's own variables come earlier still. */
static void precede_exit_handlers(void *unused) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    devices_visit(await_software_driver, unused);
}

/* Handlers run in reverse order, so the handler is added again after each kind of driver has added its own. */
void exit_watch(const Adapter *adapter) {
    if (atomic_exchange(&is_watched[adapter->kind], true)) return;
    if (adapter->kind != ADAPTER_CPU) fork_guard_exit();
    atexit(exit_report);
    if (adapter->kind == ADAPTER_SOFTWARE && gettid() == getpid())
        add_thread_destructor(precede_exit_handlers, NULL, (void *)&has_begun);
}

bool exit_has_begun(void) { return has_begun; }
