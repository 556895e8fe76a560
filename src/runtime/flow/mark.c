/* Marks are numbered as they are recorded, and take the device's slots in rotation. */
#include "flow.h"

#include <math.h>

nam_mark nam_flow_mark_(NAM_SITE_, nam_flow *handle) {
    Flow *flow = flow_find(handle, (Site){file, line}, "nam_flow_mark");
    if (!flow) return (nam_mark){0};
    nam_device *device = flow->device;
    if (!flow->error.code) flow_check(flow, (Site){file, line}, flow_reserve(flow, 0, 0));
    if (flow->error.code) return (nam_mark){device, 0};
    device_lock(device);
    uint64_t number = ++device->mark_count;
    device->marks[number % VALID_MARKS] = (Mark){.number = number, .is_open = true};
    device_unlock(device);
    flow->tasks.at[flow->tasks.count].mark_number = number;
    flow_commit(flow, TASK_MARK, 0, 0)->is_fence = true;
    flow->has_marks = true;
    return (nam_mark){device, number};
}

void marks_close(const Flow *flow, uint64_t serial) {
    for (const Task *task = flow->tasks.at; task < flow->tasks.at + flow->tasks.count; task++) {
        if (task->kind != TASK_MARK) continue;
        Mark *mark = &flow->device->marks[task->mark_number % VALID_MARKS];
        if (mark->number == task->mark_number) *mark = (Mark){.number = mark->number, .serial = serial};
    }
}

/* Raises `serial` to the mark's. */
static nam_status check_mark(const nam_device *device, nam_mark given, const char *name, uint64_t *serial) {
    const Mark *mark = &device->marks[given.serial_ % VALID_MARKS];
    if (given.device_ != device)
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "the marks of nam_elapsed are not of one device" HELP "each device has a clock of its own");
    if (given.serial_ && mark->number != given.serial_)
        return failure(NAM_ERROR_RANGE,
                       "mark `%s` of nam_elapsed is number %" PRIu64 " of %" PRIu64
                       ", and only the last %d stay valid" HELP "call nam_elapsed sooner",
                       name, given.serial_, device->mark_count, VALID_MARKS);
    if (given.serial_ && mark->is_open)
        return failure(NAM_ERROR_OPEN_FLOW,
                       "mark `%s` of nam_elapsed is in a flow that is still open" HELP "call nam_flow_end first", name);
    if (!given.serial_ || !mark->serial)
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "mark `%s` of nam_elapsed is in a flow that failed or was cancelled" HELP
                       "look for an earlier error",
                       name);
    *serial = most(*serial, mark->serial);
    return NAM_OK;
}

/* The marks are checked again after the wait, during which another thread may have reused their slots. */
static nam_status measure(nam_device *device, nam_mark from, nam_mark to, double *seconds) {
    uint64_t serial = 0;
    for (int pass = 0; pass < 2; pass++) {
        TRY(check_mark(device, from, "from", &serial));
        TRY(check_mark(device, to, "to", &serial));
        TRY(queue_wait(device, serial));
    }
    return device->backend->elapsed(device->state, from.serial_ % VALID_MARKS, to.serial_ % VALID_MARKS, seconds);
}

double nam_elapsed_(NAM_SITE_, nam_mark from, nam_mark to) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = {file, line};
    nam_device *device = from.device_;
    double seconds = NAN;
    if (!device) {
        report_null(site, "a mark of nam_elapsed", "flow");
        return seconds;
    }
    nam_status status = device_enter(device);
    device_leave(device, site, status ? status : measure(device, from, to, &seconds));
    return seconds;
}
