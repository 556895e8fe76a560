/* Running a replay. Where the back end has reusable lists, the first run encodes one, with argument buffers of its own,
 * and each run is then one command. Commands in the stream copy updated arguments into those buffers, so that runs in
 * flight keep their values. Otherwise each run submits the recorded tasks afresh, but skips their checks. */
#include "replay.h"

#include <stdlib.h>
#include <string.h>

/* Counts the flow's uses of its vectors as open, or takes them out of the count. */
static void count_as_open(const Flow *flow, bool is_open) {
    uint32_t change = is_open ? 1 : UINT32_MAX;
    for (const Use *use = flow->uses.at; use < flow->uses.at + flow->uses.count; use++) {
        use->vector->open_uses += change;
        if (use->mode & ACCESS_WRITE) use->vector->open_writes += change;
    }
}

nam_status replay_create(Flow *flow) {
    Replay *replay = flow->replay = calloc(1, sizeof *replay + flow->graph.tasks.count);
    if (!replay) return no_host_memory();
    replay->flow = flow;
    replay->has_indirect_accesses = flow->indirect.epoch;
    for (size_t i = 0; i < flow->kernels.count; i++)
        replay->reads_globals |= flow->kernels.at[i]->descriptor->globals.count > 0;
    count_as_open(flow, false);
    vectors_end_indirect(flow->pool->vectors, &flow->indirect);
    return NAM_OK;
}

void replay_forget_commands(Replay *replay) {
    reusable_free(replay->flow->device, &replay->reusable, replay->last_run);
    replay->sites.count = 0;
    replay->is_updated = false;
    memset(replay->tasks, 0, replay->flow->graph.tasks.count);
}

uint64_t replay_dissolve(Flow *flow) {
    Replay *replay = flow->replay;
    uint64_t last_run = replay->last_run;
    replay_forget_commands(replay);
    count_as_open(flow, true);
    free(replay->sites.at);
    free(replay);
    flow->replay = NULL;
    return last_run;
}

static nam_status check_alive(const Flow *flow) {
    for (const Use *use = flow->uses.at; use < flow->uses.at + flow->uses.count; use++)
        if (use->vector->handle.base != use->base)
            return failure(NAM_ERROR_BAD_ARGUMENT,
                           "a vector that this replay uses, now of %" PRIu64
                           " bytes, has been freed or resized since it was recorded" HELP
                           "free the replay, and record it again",
                           use->vector->bytes);
    return flow_check_loaded(flow);
}

/* A list cannot be reused if each run needs a status block or marks of its own, if indirect accesses may change the
 * schedule between runs, or if the work is too long for one submission. */
static bool can_reuse_commands(const Replay *replay) {
    const Flow *flow = replay->flow;
    return flow->device->backend->begin_reusable && !flow->device->profile && !flow->has_marks &&
           !replay->has_indirect_accesses && !(flow->nam_flags & (NAM_MAY_FAULT | NAM_MAY_PRINT)) &&
           (replay->reusable.commands || flow_fits_one_list(flow));
}

nam_status replay_note_arguments(Replay *replay, const Task *task, Place arguments) {
    size_t index = ((uintptr_t)task - (uintptr_t)replay->flow->graph.tasks.at) / sizeof *task;
    if (!replay->is_encoding_reusable || index >= replay->flow->graph.tasks.count) return NAM_OK;
    TRY(RESERVE(replay->sites, 1));
    replay->sites.at[replay->sites.count++] = (ArgumentSite){index, arguments};
    replay->tasks[index] |= TASK_HAS_SITE;
    return NAM_OK;
}

static uint64_t workspace_version(const Flow *flow) {
    return flow->needs_workspace ? flow->device->workspace_version : 0;
}

static nam_status encode_reusable(Replay *replay) {
    Flow *flow = replay->flow;
    replay_forget_commands(replay);
    TRY(flow_plan(flow));
    TRY(reusable_begin(flow->device, &replay->reusable));
    replay->workspace = workspace_version(flow);
    replay->is_encoding_reusable = true;
    nam_status status = reusable_end(flow->device, &replay->reusable, flow_encode(flow));
    replay->is_encoding_reusable = false;
    return status;
}

static bool has_usable_commands(const Replay *replay) {
    if (!replay->reusable.commands || replay->workspace != workspace_version(replay->flow)) return false;
    for (size_t i = 0; replay->is_updated && i < replay->flow->graph.tasks.count; i++)
        if (replay->tasks[i] == TASK_IS_UPDATED) return false; /* the list has no buffer for this task alone */
    return true;
}

static nam_status encode_update(Flow *flow, const ArgumentSite *site) {
    const Task *task = &flow->graph.tasks.at[site->task];
    uint32_t bytes = task->kernel->descriptor->argument_bytes;
    Place fresh;
    TRY(batch_allocate(flow->device, 0, bytes, sizeof(uint64_t), &fresh));
    flow_write_arguments(flow, task, fresh);
    flow->device->backend->copy(flow->device->state, site->arguments, fresh, bytes);
    return NAM_OK;
}

static nam_status encode_run(Flow *flow) {
    const Replay *replay = flow->replay;
    for (size_t i = 0; replay->is_updated && i < replay->sites.count; i++)
        if (replay->tasks[replay->sites.at[i].task] & TASK_IS_UPDATED) TRY(encode_update(flow, &replay->sites.at[i]));
    flow->device->backend->run_reusable(flow->device->state, replay->reusable.commands);
    return NAM_OK;
}

static nam_status submit_reusable(Replay *replay) {
    TRY(queue_make_room(replay->flow->device));
    if (!has_usable_commands(replay)) TRY(encode_reusable(replay));
    nam_status status = batch_begin(replay->flow->device);
    TRY(flow_end_batch(replay->flow, status ? status : encode_run(replay->flow)));
    for (size_t i = 0; replay->is_updated && i < replay->flow->graph.tasks.count; i++)
        replay->tasks[i] &= TASK_HAS_SITE;
    replay->is_updated = false;
    return NAM_OK;
}

static nam_status submit(Flow *flow) {
    Replay *replay = flow->replay;
    if (replay->has_indirect_accesses) vectors_begin_indirect(flow->pool->vectors, &flow->indirect);
    nam_status status = can_reuse_commands(replay) ? submit_reusable(replay) : flow_submit_tasks(flow);
    vectors_end_indirect(flow->pool->vectors, &flow->indirect);
    if (status) return status;
    replay->last_run = flow->device->queue.submitted;
    if (flow->has_marks) marks_close(flow, replay->last_run);
    return NAM_OK;
}

nam_status replay_run(Replay *replay) {
    Flow *flow = replay->flow;
    TRY(check_alive(flow));
    if (replay->reads_globals) TRY(globals_refresh(replay));
    bool presents = has_pixels(&flow->picture);
    nam_status status = presents ? window_begin_frame(flow->pool->window, &flow->picture) : NAM_OK;
    if (!status && flow->graph.tasks.count) status = submit(flow);
    return presents ? window_end_frame(flow->pool->window, &flow->picture, status) : status;
}

/* Whether a slot is the slice that stands for a large global. */
static bool is_mirror_slot(const nam_descriptor *descriptor, const nam_slot *slot) {
    const nam_global *first = nam_descriptor_array(descriptor, descriptor->globals);
    return descriptor->globals.count && slot->offset >= first->offset && !(slot->flags & NAM_SLOT_IN_GLOBAL);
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
    const Kernel *kernel = replay->flow->graph.tasks.at[task].kernel;
    char *old = replay->flow->data.at + replay->flow->graph.tasks.at[task].data;
    if (!memcmp(old, arguments, kernel->descriptor->argument_bytes)) return NAM_OK;
    TRY(check_same_pointers(kernel, old, arguments));
    memcpy(old, arguments, kernel->descriptor->argument_bytes);
    replay->tasks[task] |= TASK_IS_UPDATED;
    replay->is_updated = true;
    return NAM_OK;
}
