/* Running a replay. Where the back end can keep commands, the first run encodes them with an arena of their own, and
 * each run is then one command. Updated arguments are copied into that arena in the stream, so that runs in flight keep
 * theirs. Otherwise each run submits the recorded tasks afresh, which still skips all checks of the arguments. */
#include "replay.h"

#include "runtime/fusion/fusion.h"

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

static nam_status make_replay(Flow *flow) {
    Replay *replay = flow->replay = calloc(1, sizeof *replay + flow->tasks.count);
    if (!replay) return no_host_memory();
    replay->flow = flow;
    replay->follows_pointers = flow->follower;
    for (size_t i = 0; i < flow->kernels.count; i++)
        replay->reads_globals |= flow->kernels.at[i]->descriptor->globals.count > 0;
    count_as_open(flow, false);
    flow_stop_following(flow);
    return NAM_OK;
}

nam_replay *nam_flow_keep_(NAM_SITE_, nam_flow *handle) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = {file, line};
    if (!handle) report_null(site, "nam_flow_keep", "flow");
    Flow *flow = flow_find(handle, site, "nam_flow_keep");
    if (!flow) return NULL;
    fuse_flow(flow, true);
    nam_status status = device_enter(flow->device);
    if (flow->error.code) status = error_repeat(&flow->error);
    if (!device_leave(flow->device, site, status ? status : make_replay(flow)))
        return flow_handle_issue(flow->slot, HANDLE_OF_REPLAY);
    flow_cancel(flow);
    return NULL;
}

Replay *replay_find(const nam_replay *handle, Site site, const char *call) {
    const Flow *flow = flow_handle_find(handle, HANDLE_OF_REPLAY);
    if (flow) return flow->replay;
    if (handle)
        device_report(NULL, site,
                      failure(NAM_ERROR_BAD_ARGUMENT,
                              "the replay of %s has been freed, or is the parent process's" HELP
                              "nam_replay_free and nam_close free a replay; record it again",
                              call),
                      NULL);
    else
        report_null(site, call, "replay");
    return NULL;
}

void replay_forget_commands(Replay *replay) {
    kept_free(replay->flow->device, &replay->kept, replay->last_run);
    replay->sites.count = 0;
    replay->is_updated = false;
    memset(replay->tasks, 0, replay->flow->tasks.count);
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

void nam_replay_free(nam_replay *handle) {
    const Replay *replay = handle ? replay_find(handle, (Site){0}, "nam_replay_free") : NULL;
    if (replay) flow_cancel(replay->flow);
}

static nam_status check_alive(const Flow *flow) {
    for (const Use *use = flow->uses.at; use < flow->uses.at + flow->uses.count; use++)
        if (use->vector->named.base != use->base)
            return failure(NAM_ERROR_BAD_ARGUMENT,
                           "a vector that this replay uses, now of %" PRIu64
                           " bytes, has been freed or resized since it was recorded" HELP
                           "free the replay, and record it again",
                           use->vector->bytes);
    for (size_t i = 0; i < flow->kernels.count; i++)
        if (flow->kernels.at[i]->unloaded)
            return failure(NAM_ERROR_NOT_A_NAM,
                           "this replay runs `%s`, whose library has been unloaded" HELP
                           "keep the library loaded while you run the replay",
                           flow->kernels.at[i]->name);
    return NAM_OK;
}

/* Each run needs a status block and marks of its own, what stored pointers reach may change between runs, and kept
 * commands are one submission. */
static bool can_keep_commands(const Replay *replay) {
    const Flow *flow = replay->flow;
    return flow->device->backend->begin_kept && !flow->device->profile && !flow->has_marks &&
           !replay->follows_pointers && !(flow->nam_flags & (NAM_MAY_FAULT | NAM_MAY_PRINT)) &&
           (replay->kept.commands || flow_fits_one_list(flow));
}

nam_status replay_note_arguments(Replay *replay, const Task *task, Place arguments) {
    size_t index = ((uintptr_t)task - (uintptr_t)replay->flow->tasks.at) / sizeof *task;
    if (!replay->is_keeping || index >= replay->flow->tasks.count) return NAM_OK;
    TRY(RESERVE(replay->sites, 1));
    replay->sites.at[replay->sites.count++] = (ArgumentSite){index, arguments};
    replay->tasks[index] |= TASK_HAS_SITE;
    return NAM_OK;
}

static uint64_t workspace_version(const Flow *flow) {
    return flow->needs_workspace ? flow->device->workspace_version : 0;
}

static nam_status keep_commands(Replay *replay) {
    Flow *flow = replay->flow;
    replay_forget_commands(replay);
    TRY(flow_plan(flow));
    TRY(kept_begin(flow->device, &replay->kept));
    replay->workspace = workspace_version(flow);
    replay->is_keeping = true;
    nam_status status = kept_end(flow->device, &replay->kept, flow_encode(flow));
    replay->is_keeping = false;
    return status;
}

static bool has_usable_commands(const Replay *replay) {
    if (!replay->kept.commands || replay->workspace != workspace_version(replay->flow)) return false;
    for (size_t i = 0; replay->is_updated && i < replay->flow->tasks.count; i++)
        if (replay->tasks[i] == TASK_IS_UPDATED) return false; /* its arguments have no place of their own */
    return true;
}

static nam_status encode_update(Flow *flow, const ArgumentSite *site) {
    const Task *task = &flow->tasks.at[site->task];
    uint32_t bytes = task->kernel->descriptor->argument_bytes;
    Place fresh;
    TRY(batch_arena(flow->device, 0, bytes, sizeof(uint64_t), &fresh));
    flow_resolve_arguments(flow, task, flow_accesses_of(flow, site->task), flow->resolved.at);
    memcpy(place_host(fresh), flow->resolved.at, bytes);
    flow->device->backend->copy(flow->device->state, site->arguments, fresh, bytes);
    return NAM_OK;
}

static nam_status encode_kept(Flow *flow) {
    const Replay *replay = flow->replay;
    for (size_t i = 0; replay->is_updated && i < replay->sites.count; i++)
        if (replay->tasks[replay->sites.at[i].task] & TASK_IS_UPDATED) TRY(encode_update(flow, &replay->sites.at[i]));
    flow->device->backend->run_kept(flow->device->state, replay->kept.commands);
    return NAM_OK;
}

static nam_status submit_kept(Replay *replay) {
    TRY(queue_make_room(replay->flow->device));
    if (!has_usable_commands(replay)) TRY(keep_commands(replay));
    TRY(flow_send(replay->flow, encode_kept));
    for (size_t i = 0; replay->is_updated && i < replay->flow->tasks.count; i++) replay->tasks[i] &= TASK_HAS_SITE;
    replay->is_updated = false;
    return NAM_OK;
}

static nam_status submit(Flow *flow) {
    Replay *replay = flow->replay;
    if (replay->follows_pointers) flow_start_following(flow);
    nam_status status = can_keep_commands(replay) ? submit_kept(replay) : flow_submit(flow);
    flow_stop_following(flow);
    if (status) return status;
    replay->last_run = flow->device->queue.submitted;
    if (flow->has_marks) marks_close(flow, replay->last_run);
    return NAM_OK;
}

static nam_status run(Replay *replay) {
    TRY(check_alive(replay->flow));
    if (replay->reads_globals) TRY(globals_refresh(replay));
    return window_submit(replay->flow, submit);
}

nam_status nam_replay_run_(NAM_SITE_, nam_replay *handle) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = {file, line};
    Replay *replay = replay_find(handle, site, "nam_replay_run");
    if (!replay) return NAM_ERROR_BAD_ARGUMENT;
    nam_status status = device_enter(replay->flow->device);
    return device_leave(replay->flow->device, site, status ? status : run(replay));
}
