/* Running a replay. Where the back end has reusable lists, the first run encodes one, and each run is then one command.
 * Such a list holds the arguments, so a run that follows an update cannot use it. That run, like any on other back
 * ends, submits the recorded tasks afresh, but skips their checks. */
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
    Replay *replay = flow->replay = calloc(1, sizeof *replay);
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
}

uint64_t replay_dissolve(Flow *flow) {
    Replay *replay = flow->replay;
    uint64_t last_run = replay->last_run;
    replay_forget_commands(replay);
    count_as_open(flow, true);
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
                           use->vector->bytes - use->vector->begin);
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

static uint64_t workspace_version(const Flow *flow) {
    return flow->needs_workspace ? flow->device->workspace_version : 0;
}

static nam_status encode_reusable(Replay *replay) {
    Flow *flow = replay->flow;
    replay_forget_commands(replay);
    TRY(flow_plan(flow));
    TRY(reusable_begin(flow->device, &replay->reusable));
    replay->workspace = workspace_version(flow);
    return reusable_end(flow->device, &replay->reusable, flow_encode(flow));
}

static nam_status submit_reusable(Replay *replay) {
    Device *device = replay->flow->device;
    TRY(queue_make_room(device));
    if (!replay->reusable.commands || replay->workspace != workspace_version(replay->flow))
        TRY(encode_reusable(replay));
    nam_status status = batch_begin(device);
    if (!status) device->backend->run_reusable(device->state, replay->reusable.commands);
    return flow_end_batch(replay->flow, status);
}

static nam_status submit(Flow *flow) {
    Replay *replay = flow->replay;
    if (replay->has_indirect_accesses) vectors_begin_indirect(flow->pool->vectors, &flow->indirect);
    bool is_changing = replay->is_updated || flow->is_being_tuned;
    if (is_changing) replay_forget_commands(replay);
    bool reuses = !is_changing && can_reuse_commands(replay);
    replay->is_updated = false;
    nam_status status = reuses ? submit_reusable(replay) : flow_submit_tasks(flow);
    vectors_end_indirect(flow->pool->vectors, &flow->indirect);
    if (status) return status;
    replay->last_run = flow->device->queue.submitted;
    if (flow->has_marks) marks_close(flow, replay->last_run);
    return NAM_OK;
}

static nam_status submit_with_picture(Flow *flow) {
    bool presents = has_pixels(&flow->picture);
    nam_status status = presents ? window_begin_frame(flow->pool->window, &flow->picture) : NAM_OK;
    if (!status && flow->graph.tasks.count) status = submit(flow);
    return presents ? window_end_frame(flow->pool->window, &flow->picture, status) : status;
}

nam_status replay_run(Replay *replay) {
    TRY(check_alive(replay->flow));
    if (replay->reads_globals) TRY(globals_refresh(replay));
    if (may_reach_pinned(replay->flow, replay->flow->nam_flags)) TRY(globals_update_pinned(replay->flow));
    return flow_submit_with(replay->flow, submit_with_picture);
}

/* Whether a slot is the slice that stands for a large global. */
static bool is_mirror_slot(const nam_descriptor *descriptor, const nam_slot *slot) {
    return descriptor->globals.count && slot->offset >= globals_of(descriptor)->offset &&
           !(slot->flags & NAM_SLOT_IN_GLOBAL);
}

static bool holds_handle(const char *arguments, const nam_slot *slot) { return is_handle(pointer_of(arguments, slot)); }

static nam_status check_same_pointers(const Kernel *kernel, const char *old, const char *new) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (const nam_slot *slot = slots; slot < slots + descriptor->slots.count; slot++) {
        size_t bytes = slot->extent == NAM_EXTENT_SLICE ? sizeof(nam_view_) : sizeof(void *);
        bool is_free = is_opaque_pointer(slot) ||
                       ((slot->flags & NAM_SLOT_UNFOLLOWED) && !holds_handle(old, slot) && !holds_handle(new, slot));
        if (!is_mirror_slot(descriptor, slot) && !is_free && memcmp(old + slot->offset, new + slot->offset, bytes) != 0)
            return failure(NAM_ERROR_BAD_ARGUMENT,
                           "%s `%s` of `%s` is not the one that was recorded" HELP
                           "only values may change in a replay; record a second one for other vectors",
                           slot->flags & NAM_SLOT_IN_GLOBAL ? "the global pointer" : "argument",
                           nam_descriptor_string(descriptor, slot->name), kernel->name);
    }
    return NAM_OK;
}

/* A large global keeps the vector that was recorded, though it may have been wrapped since. */
static void copy_all_but_mirrors(const nam_descriptor *descriptor, char *to, const char *from) {
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    size_t done = 0;
    for (const nam_slot *slot = slots; slot < slots + descriptor->slots.count; slot++) {
        if (!is_mirror_slot(descriptor, slot)) continue;
        memcpy(to + done, from + done, slot->offset - done);
        done = slot->offset + sizeof(nam_view_);
    }
    memcpy(to + done, from + done, descriptor->argument_bytes - done);
}

nam_status replay_set_arguments(Replay *replay, size_t task, const char *arguments) {
    const Kernel *kernel = replay->flow->graph.tasks.at[task].kernel;
    char *old = replay->flow->data.at + replay->flow->graph.tasks.at[task].data;
    if (!memcmp(old, arguments, kernel->descriptor->argument_bytes)) return NAM_OK;
    TRY(check_same_pointers(kernel, old, arguments));
    copy_all_but_mirrors(kernel->descriptor, old, arguments);
    replay->is_updated = true;
    return NAM_OK;
}
