/* Marks, which time work on the device's clock. They are numbered as they are recorded, and take slots in rotation. */
#include "flow.h"

nam_status flow_mark(Flow *flow, uint64_t *number) {
    TRY(flow_reserve(flow, 0, 0));
    device_lock(flow->device);
    *number = ++flow->pool->mark_count;
    flow->pool->marks[*number % USER_MARKS] = (Mark){.number = *number, .is_open = true};
    device_unlock(flow->device);
    flow_next_task(flow)->mark_number = *number;
    flow_commit(flow, TASK_MARK, 0, 0)->is_fence = true;
    flow->has_marks = true;
    return NAM_OK;
}

void marks_close(const Flow *flow, uint64_t serial) {
    for (const Task *task = flow->graph.tasks.at; task < flow->graph.tasks.at + flow->graph.tasks.count; task++) {
        if (task->kind != TASK_MARK) continue;
        Mark *mark = &flow->pool->marks[task->mark_number % USER_MARKS];
        if (mark->number == task->mark_number) *mark = (Mark){.number = mark->number, .serial = serial};
    }
}

/* Raises `serial` to the mark's. */
static nam_status check_mark(const FlowPool *pool, uint64_t number, const char *name, uint64_t *serial) {
    const Mark *mark = &pool->marks[number % USER_MARKS];
    if (number && mark->number != number)
        return failure(NAM_ERROR_RANGE,
                       "mark `%s` of nam_elapsed is number %" PRIu64 " of %" PRIu64
                       ", and only the last %d stay valid" HELP "call nam_elapsed sooner",
                       name, number, pool->mark_count, USER_MARKS);
    if (number && mark->is_open)
        return failure(NAM_ERROR_OPEN_FLOW,
                       "mark `%s` of nam_elapsed is in a flow that is still open" HELP "call nam_flow_end first", name);
    if (!number || !mark->serial)
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "mark `%s` of nam_elapsed is in a flow that failed or was cancelled" HELP
                       "look for an earlier error",
                       name);
    *serial = max(*serial, mark->serial);
    return NAM_OK;
}

/* The marks are checked again after the wait, during which another thread may have reused their slots. */
nam_status marks_elapsed(FlowPool *pool, uint64_t from, uint64_t to, double *seconds) {
    Device *device = pool->device;
    uint64_t serial = 0;
    for (int pass = 0; pass < 2; pass++) {
        TRY(check_mark(pool, from, "from", &serial));
        TRY(check_mark(pool, to, "to", &serial));
        TRY(queue_wait(device, serial));
    }
    return device->backend->elapsed(device->state, from % USER_MARKS, to % USER_MARKS, seconds);
}
