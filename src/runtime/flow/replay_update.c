/* New arguments for a dispatch of a replay. They pass through a trial flow, which applies all of nam_run's checks. */
#include "replay.h"

#include <string.h>

nam_step nam_flow_step(const nam_flow *handle) {
    const Flow *flow = flow_find(handle, (Site){0}, "nam_flow_step");
    return (nam_step){flow ? flow->last_step : 0};
}

/* NULL if the step is none of the flow's dispatches. */
static const Task *task_of(const Flow *flow, nam_step step) {
    size_t index = step.number_ - 1;
    return index < flow->tasks.count && flow->tasks.at[index].kind == TASK_DISPATCH ? &flow->tasks.at[index] : NULL;
}

void nam_update_begin_(NAM_SITE_, nam_update_ *update) {
    const Flow *flow = flow_handle_find(update->replay, HANDLE_OF_REPLAY);
    const Task *task = flow ? task_of(flow, update->step) : NULL;
    if (!task) return;
    const uint32_t *size = task->grid.size, *tile = task->grid.tile;
    update->space = nam_tiled(nam_gpu_xyz(size[0], size[1], size[2]), tile[0], tile[1], tile[2]);
    update->trial = nam_flow_begin_(file, line, flow->device);
}

static nam_status check_same_pointers(const Kernel *kernel, const char *old, const char *new) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (const nam_slot *slot = slots; slot < slots + descriptor->slots.count; slot++) {
        size_t bytes = slot->extent == NAM_EXTENT_SLICE ? sizeof(nam_view_) : sizeof(void *);
        if (!is_mirror_slot(descriptor, slot) && !is_opaque_pointer(slot) &&
            memcmp(old + slot->offset, new + slot->offset, bytes) != 0)
            return failure(NAM_ERROR_BAD_ARGUMENT,
                           "%s `%s` of `%s` is not the one that was recorded" HELP
                           "only values may change in a replay; record a second one for other vectors",
                           slot->flags & NAM_SLOT_IN_GLOBAL ? "the global pointer" : "argument",
                           nam_descriptor_string(descriptor, slot->name), kernel->name);
    }
    return NAM_OK;
}

nam_status replay_set_arguments(Replay *replay, size_t task, const char *arguments) {
    const Kernel *kernel = replay->flow->tasks.at[task].kernel;
    char *old = replay->flow->data.at + replay->flow->tasks.at[task].data;
    if (!memcmp(old, arguments, kernel->descriptor->argument_bytes)) return NAM_OK;
    TRY(check_same_pointers(kernel, old, arguments));
    memcpy(old, arguments, kernel->descriptor->argument_bytes);
    replay->tasks[task] |= TASK_IS_UPDATED;
    replay->is_updated = true;
    return NAM_OK;
}

static nam_status take_arguments(Replay *replay, const Task *task, Flow *trial) {
    if (trial->error.code) return error_repeat(&trial->error);
    if (trial->last_kernel != task->kernel)
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "the step of nam_replay_update runs `%s`, not `%s`" HELP
                       "call nam_flow_step just after the nam_run that it is to name",
                       task->kernel->name, trial->last_kernel->name);
    return replay_set_arguments(replay, (size_t)(task - replay->flow->tasks.at), trial->data.at);
}

nam_status nam_update_end_(NAM_SITE_, nam_update_ *update) {
    Site site = {file, line};
    Replay *replay = replay_find(update->replay, site, "nam_replay_update");
    if (!replay) return NAM_ERROR_BAD_ARGUMENT;
    if (!update->step.number_) return NAM_OK; /* its space was empty */
    const Task *task = task_of(replay->flow, update->step);
    Flow *trial = flow_handle_find(update->trial, HANDLE_OF_FLOW);
    if (task && !trial) return nam_last_error()->code;
    nam_status status = task
                            ? take_arguments(replay, task, trial)
                            : failure(NAM_ERROR_BAD_ARGUMENT, "the step of nam_replay_update is not of this replay" HELP
                                                              "take it from the flow that the replay was made from");
    if (trial) flow_cancel(trial);
    return status ? device_report(replay->flow->device, site, status, NULL) : NAM_OK;
}
