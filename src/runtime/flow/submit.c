/* From a flow that has ended to a batch in the queue. flow_seal fuses the tasks. flow_submit_tasks schedules, encodes
 * and submits them, and flow_submit calls it with wrapped memory and the window made ready. */
#include "flow.h"

#include "runtime/kernel/tuner.h"

nam_status flow_seal(Flow *flow, bool is_replayed) {
    if (!flow->error.code) fuse_graph(flow->pool->fusion, &flow->graph, is_replayed);
    nam_status loss = device_enter(flow->device);
    /* Without thresholds, each flow finds the tuner's next form ready, so that a test meets them all. */
    if (!(flow->device->adapter.abilities & ABILITY_FUSION_THRESHOLDS))
        tuner_await_compiler(flow->pool->kernels, false);
    return flow->error.code ? error_repeat(&flow->error) : loss;
}

static nam_status submit_with_picture(Flow *flow) {
    bool presents = has_pixels(&flow->picture);
    nam_status status = presents ? window_begin_frame(flow->pool->window, &flow->picture) : NAM_OK;
    if (!status && flow->graph.tasks.count) status = flow_submit_tasks(flow);
    return presents ? window_end_frame(flow->pool->window, &flow->picture, status) : status;
}

nam_status flow_submit(Flow *flow) { return flow_submit_with(flow, submit_with_picture); }

nam_status flow_submit_tasks(Flow *flow) {
    TRY(queue_make_room(flow->device));
    TRY(flow_plan(flow));
    nam_status status = batch_begin(flow->device);
    return flow_end_batch(flow, status ? status : flow_encode(flow));
}

/* Enough for the level that needs the most, up to the device's allowance, and for any one piece. */
static uint64_t workspace_wanted(const Flow *flow) {
    const Schedule *schedule = &flow->graph.schedule;
    uint64_t wanted = 0, in_level = 0;
    uint32_t level = 0;
    for (size_t i = 0; i < schedule->order.count; i++) {
        uint32_t index = schedule->order.at[i];
        const Task *task = &flow->graph.tasks.at[index];
        if (task->kind != TASK_DISPATCH) continue;
        if (schedule->steps.at[index].level != level) in_level = 0;
        level = schedule->steps.at[index].level;
        in_level = min(in_level + task->grid.workspace_bytes, flow->device->adapter.workspace_bytes);
        wanted = max(wanted, max(in_level, task->grid.workspace_bytes));
    }
    return wanted;
}

static nam_status provide_workspace(Device *device, uint64_t bytes) {
    if (device->workspace && device->workspace->size >= bytes) return NAM_OK;
    device_replace_workspace(device, NULL);
    Range *workspace;
    TRY(device_allocate(device, MEMORY_DEVICE, bytes, &workspace));
    device_replace_workspace(device, workspace); /* another thread may have put one there meanwhile */
    return NAM_OK;
}

nam_status flow_check_loaded(const Flow *flow) {
    for (size_t i = 0; i < flow->kernels.count; i++) {
        const Kernel *kernel = flow->kernels.at[i];
        if (!kernel->unloaded) continue;
        if (flow->replay)
            return failure(NAM_ERROR_NOT_A_NAM,
                           "this replay runs `%s`, whose library has been unloaded" HELP
                           "keep the library loaded while you run the replay",
                           kernel->name);
        return failure(NAM_ERROR_NOT_A_NAM,
                       "the library of `%s` was unloaded while this flow was open, and its code with it" HELP
                       "on the cpu device, end the flow before dlclose",
                       kernel->name);
    }
    return NAM_OK;
}

nam_status flow_plan(Flow *flow) {
    if (flow->device->backend->runs_host_code) TRY(flow_check_loaded(flow));
    if (flow->nam_flags & NAM_USES_HEAP) TRY(cell_heap_reserve(flow->pool->vectors));
    for (size_t i = 0; i < flow->uses.count; i++)
        flow->graph.schedule.resources.at[i].addressed = flow->uses.at[i].vector->addressed;
    TRY(schedule_build(&flow->graph.schedule));
    return flow->needs_workspace ? provide_workspace(flow->device, workspace_wanted(flow)) : NAM_OK;
}

static void note_submitted(const Flow *flow) {
    Device *device = flow->device;
    uint64_t serial = device->queue.last_flow = device->queue.submitted;
    for (size_t i = 0; i < flow->uses.count; i++)
        vector_touch(flow->uses.at[i].vector, flow->uses.at[i].mode & (ACCESS_WRITE | USE_AWAITS_FAULT));
    for (size_t i = 0; i < flow->kernels.count; i++) flow->kernels.at[i]->symbol.last_use = serial;
    if (flow->indirect.epoch || (flow->nam_flags & NAM_MAY_FAULT)) flow->pool->vectors->indirect_use = serial;
    if (flow->nam_flags & (NAM_WRITES_STORED | NAM_MAY_FAULT)) flow->pool->vectors->indirect_write = serial;
}

/* A long batch may have submitted its first lists before it failed. */
nam_status flow_end_batch(Flow *flow, nam_status status) {
    const Batch *batch = flow->device->queue.open;
    bool has_begun = batch && batch->serial;
    status = batch_end(flow->device, status);
    if (status) tuner_drop_unsubmitted(flow->pool->kernels);
    if (has_begun || !status) note_submitted(flow);
    return status;
}
