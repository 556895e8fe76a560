/* The calls of nam/replay.h. An update records its dispatch again in a trial flow, so that all of nam_run's checks
 * apply to the new arguments. */
#include "api.h"

#include "nam/replay.h"
#include "runtime/flow/replay.h"

nam_replay *nam_flow_keep_(NAM_SITE_, nam_flow *handle) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = site_of(file, line);
    Flow *flow = check_call(site, "nam_flow_keep", handle, "flow") ? NULL : flow_find(handle, site, "nam_flow_keep");
    if (!flow) return NULL;
    nam_status status = flow_seal(flow, true);
    if (!finish_call(flow->device, site, status ? status : replay_create(flow)))
        return flow_handle_issue(flow->slot, HANDLE_OF_REPLAY);
    flow_cancel(flow);
    return NULL;
}

/* Reports its failure. */
static nam_status find_replay(const nam_replay *handle, Site site, const char *call, Flow **flow) {
    TRY(check_call(site, call, handle, "replay"));
    *flow = flow_handle_find(handle, HANDLE_OF_REPLAY);
    if (*flow) return NAM_OK;
    nam_status status = failure(NAM_ERROR_BAD_ARGUMENT,
                                "the replay of %s has been freed, or is the parent process's" HELP
                                "nam_replay_free and nam_close free a replay; record it again",
                                call);
    report(NULL, site, status, NULL);
    return status;
}

nam_status nam_replay_run_(NAM_SITE_, nam_replay *handle) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = site_of(file, line);
    Flow *flow;
    TRY(find_replay(handle, site, "nam_replay_run", &flow));
    nam_status status = device_enter(flow->device);
    return finish_call(flow->device, site, status ? status : replay_run(flow->replay));
}

void nam_replay_free(nam_replay *handle) {
    Flow *flow;
    if (handle && !find_replay(handle, (Site){0}, "nam_replay_free", &flow)) flow_cancel(flow);
}

nam_step nam_flow_step(const nam_flow *handle) {
    const Flow *flow = flow_find(handle, (Site){0}, "nam_flow_step");
    return (nam_step){flow ? flow->last_step : 0};
}

/* NULL if the step is none of the flow's dispatches. */
static const Task *task_of(const Flow *flow, nam_step step) {
    size_t index = step.number_ - 1;
    return index < flow->graph.tasks.count && flow->graph.tasks.at[index].kind == TASK_DISPATCH
               ? &flow->graph.tasks.at[index]
               : NULL;
}

void nam_update_begin_(NAM_SITE_, nam_update_ *update) {
    if (site_of(file, line).is_foreign) return; /* nam_update_end_ reports it */
    const Flow *flow = flow_handle_find(update->replay, HANDLE_OF_REPLAY);
    const Task *task = flow ? task_of(flow, update->step) : NULL;
    if (!task) return;
    const uint32_t *size = task->grid.size, *tile = task->grid.tile;
    update->space = nam_tiled(nam_gpu_xyz(size[0], size[1], size[2]), tile[0], tile[1], tile[2]);
    update->trial = nam_flow_begin_(file, line, device_of(flow->device));
}

static nam_status take_arguments(Replay *replay, const Task *task, Flow *trial) {
    if (trial->error.code) return error_repeat(&trial->error);
    if (trial->last_kernel != task->kernel && !strcmp(trial->last_kernel->name, task->kernel->name))
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "the step of nam_replay_update runs another `%s`" HELP
                       "a replay keeps the code that it recorded, so record it again after a reload",
                       task->kernel->name);
    if (trial->last_kernel != task->kernel)
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "the step of nam_replay_update runs `%s`, not `%s`" HELP
                       "call nam_flow_step just after the nam_run that it is to name",
                       task->kernel->name, trial->last_kernel->name);
    return replay_set_arguments(replay, (size_t)(task - replay->flow->graph.tasks.at), trial->data.at);
}

nam_status nam_update_end_(NAM_SITE_, nam_update_ *update) {
    Site site = site_of(file, line);
    Flow *flow;
    TRY(find_replay(update->replay, site, "nam_replay_update", &flow));
    if (!update->step.number_) return NAM_OK; /* its space was empty */
    const Task *task = task_of(flow, update->step);
    Flow *trial = flow_handle_find(update->trial, HANDLE_OF_FLOW);
    if (task && !trial) return nam_last_error()->code;
    nam_status status = task
                            ? take_arguments(flow->replay, task, trial)
                            : failure(NAM_ERROR_BAD_ARGUMENT, "the step of nam_replay_update is not of this replay" HELP
                                                              "take it from the flow that the replay was made from");
    if (trial) flow_cancel(trial);
    return status ? report(flow->device, site, status, NULL) : NAM_OK;
}
