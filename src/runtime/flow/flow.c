/* Beginning and ending flows, the vectors that they hold, and recording copies and fills. */
#include "flow.h"

#include "replay.h"
#include "runtime/fusion/fusion.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SPARE_DATA_BYTES (16 * MIB)

enum { MAX_SPARE_FLOWS = 8, MAX_SPARE_TASKS = 1 << 17 };

static nam_status add_spare_flow(nam_device *device) {
    Flow *flow = calloc(1, sizeof *flow);
    nam_status status = flow ? flow_slot_new(flow, &flow->slot) : no_host_memory();
    if (status) {
        free(flow);
        return status;
    }
    flow->device = device;
    device->spare_flows = flow;
    device->spare_flow_count++;
    return NAM_OK;
}

static nam_status open_flow(nam_device *device, Site site, nam_flow **handle) {
    if (!device->spare_flows) TRY(add_spare_flow(device));
    Flow *flow = device->spare_flows;
    device->spare_flows = flow->next;
    device->spare_flow_count--;
    site_save(&flow->begun, site);
    flow->thread = pthread_self();
    flow->next = device->open_flows;
    flow->link = &device->open_flows;
    if (flow->next) flow->next->link = &flow->next;
    device->open_flows = flow;
    *handle = flow_handle_issue(flow->slot, HANDLE_OF_FLOW);
    return NAM_OK;
}

nam_flow *nam_flow_begin_(NAM_SITE_, nam_device *device) {
    Site site = {file, line};
    if (!device) {
        report_null(site, "nam_flow_begin", "device");
        return NULL;
    }
    nam_flow *handle = NULL;
    nam_status status = device_enter(device);
    device_leave(device, site, status ? status : open_flow(device, site, &handle));
    return handle;
}

/* An algorithm makes many calls in the name of its caller's one line, and that is one mistake. */
static bool was_just_reported(const nam_flow *handle, Site site) {
    static _Thread_local const nam_flow *last_handle;
    static _Thread_local Site last_site;
    const nam_error *last = nam_last_error();
    bool is_same = handle == last_handle && site.file == last_site.file && site.line == last_site.line;
    last_handle = handle;
    last_site = site;
    return is_same && site.file && last->code == NAM_ERROR_BAD_ARGUMENT && last->line == site.line;
}

/* Where there is a line to show, `call` may be one that an algorithm makes, which the user has never heard of. */
Flow *flow_find(const nam_flow *handle, Site site, const char *call) {
    Flow *flow = flow_handle_find(handle, HANDLE_OF_FLOW);
    if (flow || !handle || was_just_reported(handle, site)) return flow;
    nam_status status = failure(NAM_ERROR_BAD_ARGUMENT,
                                "the flow of %s has already ended, or is the parent process's" HELP
                                "nam_flow_end, nam_flow_keep, nam_flow_cancel and nam_close end a flow; begin another",
                                site.file ? "this call" : call);
    device_report(NULL, site, status, NULL);
    return NULL;
}

static void destroy(Flow *flow) {
    flow_slot_free(flow->slot);
    free(flow->tasks.at);
    free(flow->data.at);
    schedule_free(&flow->schedule);
    free(flow->uses.at);
    free(flow->use_of.entries);
    free(flow->kernels.at);
    free(flow->kernel_of.entries);
    free(flow->resolved.at);
    free(flow);
}

static void recycle(Flow *flow) {
    nam_device *device = flow->device;
    if (device->spare_flow_count == MAX_SPARE_FLOWS || flow->tasks.room > MAX_SPARE_TASKS ||
        flow->data.room > MAX_SPARE_DATA_BYTES) {
        destroy(flow);
        return;
    }
    flow->tasks.count = flow->data.count = flow->uses.count = flow->kernels.count = 0;
    schedule_clear(&flow->schedule);
    flow->picture = (Picture){0};
    map_clear(&flow->use_of);
    map_clear(&flow->kernel_of);
    flow->last_kernel = NULL;
    flow->scratch = (nam_view_){0};
    flow->nam_flags = 0;
    flow->last_step = 0;
    flow->needs_workspace = flow->has_marks = false;
    flow->error.code = NAM_OK;
    flow->next = device->spare_flows;
    device->spare_flows = flow;
    device->spare_flow_count++;
}

/* Locked. Lets go of all that the flow holds. */
static void close_flow(Flow *flow, uint64_t serial) {
    flow_handle_revoke(flow->slot);
    if (flow->replay) serial = replay_dissolve(flow);
    *flow->link = flow->next;
    if (flow->next) flow->next->link = flow->link;
    flow_stop_following(flow);
    if (flow->has_marks) marks_close(flow, serial);
    for (size_t i = 0; i < flow->uses.count; i++) {
        const Use *use = &flow->uses.at[i];
        use->vector->open_uses--;
        if (use->mode & ACCESS_WRITE) use->vector->open_writes--;
        if ((use->mode & USE_OWNED) && handle_revoke(&use->vector->named)) use->vector->named.references--;
        vector_release(use->vector);
    }
    for (size_t i = 0; i < flow->kernels.count; i++) flow->kernels.at[i]->open_uses--;
    recycle(flow);
}

nam_status nam_flow_end_(NAM_SITE_, nam_flow *handle) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = {file, line};
    if (!handle) return report_null(site, "nam_flow_end", "flow");
    Flow *flow = flow_find(handle, site, "nam_flow_end");
    if (!flow) return NAM_ERROR_BAD_ARGUMENT;
    fuse_flow(flow, false);
    nam_device *device = flow->device;
    nam_status status = device_enter(device);
    if (flow->error.code) status = error_repeat(&flow->error);
    if (!status) status = window_submit(flow, flow_submit);
    close_flow(flow, status ? 0 : device->queue.submitted);
    return device_leave(device, site, status);
}

void flow_cancel(Flow *flow) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    nam_device *device = flow->device;
    device_lock(device);
    close_flow(flow, 0);
    device_unlock(device);
}

void nam_flow_cancel(nam_flow *handle) {
    Flow *flow = flow_find(handle, (Site){0}, "nam_flow_cancel");
    if (flow) flow_cancel(flow);
}

nam_status flows_check_ended(const nam_device *device, bool only_of_this_thread) {
    for (const Flow *flow = device->open_flows; flow; flow = flow->next) {
        if (only_of_this_thread && !pthread_equal(flow->thread, pthread_self())) continue;
        if (flow->replay || !flow->tasks.count || flow->error.code) continue;
        nam_status status =
            failure(NAM_ERROR_OPEN_FLOW, "the flow that began here was never ended, so its work has not run" HELP
                                         "call nam_flow_end to run it, or nam_flow_cancel to discard it");
        error_locate(error_draft(), (Site){flow->begun.file, flow->begun.line});
        return status;
    }
    return NAM_OK;
}

void flows_revoke_all(nam_device *device) {
    for (Flow *flow = device->open_flows; flow; flow = flow->next) flow_handle_revoke(flow->slot);
}

void flows_free_all(nam_device *device) {
    for (Flow *flow = device->open_flows, *next; flow; flow = next) {
        next = flow->next;
        close_flow(flow, 0);
    }
    for (Flow *flow = device->spare_flows, *next; flow; flow = next) {
        next = flow->next;
        destroy(flow);
    }
}

void flow_start_following(Flow *flow) {
    nam_device *device = flow->device;
    flow->follower = ++device->follower_count;
    flow->earlier_follower = device->last_follower;
    flow->later_follower = NULL;
    *(device->last_follower ? &device->last_follower->later_follower : &device->first_follower) = flow;
    device->last_follower = flow;
}

void flow_stop_following(Flow *flow) {
    if (!flow->follower) return;
    nam_device *device = flow->device;
    Flow *earlier = flow->earlier_follower, *later = flow->later_follower;
    *(earlier ? &earlier->later_follower : &device->first_follower) = later;
    *(later ? &later->earlier_follower : &device->last_follower) = earlier;
    flow->follower = 0;
    if (!earlier) vectors_collect(device, later ? later->follower : UINT64_MAX);
}

void flow_note_flags(Flow *flow, uint32_t flags) {
    flow->nam_flags |= flags;
    if (flow->follower || !(flags & (NAM_READS_STORED | NAM_WRITES_STORED))) return;
    device_lock(flow->device);
    flow_start_following(flow);
    device_unlock(flow->device);
}

void flow_check(Flow *flow, Site site, nam_status status) {
    if (status) device_report(flow->device, site, status, &flow->error);
}

nam_status flow_reserve(Flow *flow, size_t accesses, size_t data_bytes) {
    TRY(RESERVE(flow->tasks, 1));
    TRY(RESERVE(flow->schedule.steps, 1));
    TRY(RESERVE(flow->schedule.accesses, accesses + 1)); /* never empty, so that the lists have ends to point at */
    return RESERVE(flow->data, data_bytes + 1);
}

Step *flow_commit(Flow *flow, TaskKind kind, size_t accesses, size_t data_bytes) {
    Schedule *schedule = &flow->schedule;
    Task *task = &flow->tasks.at[flow->tasks.count++];
    task->kind = kind;
    task->data = (uint32_t)flow->data.count;
    flow->data.count += data_bytes;
    Step *step = &schedule->steps.at[schedule->steps.count++];
    *step = (Step){.first_access = (uint32_t)schedule->accesses.count, .access_count = (uint32_t)accesses};
    schedule->accesses.count += accesses;
    return step;
}

/* Locked. */
static void widen(Use *use, uint32_t mode) {
    if (mode & ~use->mode & ACCESS_WRITE) use->vector->open_writes++;
    if (mode & USE_ESCAPES) use->vector->addressed = true;
    use->mode |= mode;
}

static nam_status add_use(Flow *flow, uint64_t handle, uint32_t mode, const Subject *subject, uint32_t *index) {
    TRY(RESERVE(flow->uses, 1));
    TRY(RESERVE(flow->schedule.resources, 1));
    TRY(map_reserve(&flow->use_of));
    Named *named;
    TRY(handle_acquire(handle, flow->device, subject, &named));
    *index = (uint32_t)flow->uses.count++;
    flow->schedule.resources.count++;
    map_set(&flow->use_of, handle_base(handle), flow->uses.count);
    Use *use = &flow->uses.at[*index];
    *use = (Use){(Vector *)named, ACCESS_READ, handle_base(handle)};
    device_lock(flow->device);
    use->vector->open_uses++;
    widen(use, mode);
    device_unlock(flow->device);
    return NAM_OK;
}

nam_status flow_use(Flow *flow, uint64_t handle, uint32_t mode, const Subject *subject, uint32_t *index) {
    uintptr_t known = map_get(&flow->use_of, handle_base(handle));
    Use *use = known ? &flow->uses.at[known - 1] : NULL;
    if (!use || use->vector->named.base != handle_base(handle) || handle_offset(handle) > HANDLE_MAX_BYTES)
        return add_use(flow, handle, mode, subject, index);
    *index = (uint32_t)known - 1;
    if ((use->mode & USE_PRESENTED) && (mode & ACCESS_WRITE))
        return failure(NAM_ERROR_PRESENTED,
                       "%s is written, but this flow has already presented its vector" HELP
                       "call nam_present after the last write, or write to a second vector",
                       SUBJECT_TEXT(subject));
    if (mode & ~use->mode) {
        device_lock(flow->device);
        widen(use, mode);
        device_unlock(flow->device);
    }
    return NAM_OK;
}

static nam_status access_view(Flow *flow, uint64_t handle, size_t len, size_t size, uint32_t mode,
                              const Subject *subject, Access *access) {
    uint64_t bytes;
    TRY(flow_use(flow, handle, mode, subject, &access->resource));
    TRY(vector_check_range(flow->uses.at[access->resource].vector, handle, len, size, subject, &bytes));
    access->begin = handle_offset(handle);
    access->end = access->begin + bytes;
    access->mode = mode;
    return NAM_OK;
}

static nam_status record_copy(Flow *flow, uint64_t target, size_t target_len, size_t size, uint64_t source,
                              size_t source_len) {
    TRY(flow_reserve(flow, 2, 0));
    Access *to = flow_next_accesses(flow), *from = to + 1;
    TRY(access_view(flow, target, target_len, size, ACCESS_WRITE, &(Subject){"the target", NULL, "nam_copy"}, to));
    TRY(access_view(flow, source, source_len, size, ACCESS_READ, &(Subject){"the source", NULL, "nam_copy"}, from));
    if (target_len != source_len)
        return failure(NAM_ERROR_RANGE,
                       "the target of nam_copy has %zu elements, and the source has %zu" HELP
                       "cut the longer with nam_sub",
                       target_len, source_len);
    if (accesses_overlap(to, from))
        return failure(NAM_ERROR_OVERLAP,
                       "the target of nam_copy, bytes [%" PRIu64 ", %" PRIu64
                       ") of its vector, overlaps the source, bytes [%" PRIu64 ", %" PRIu64 ")" HELP
                       "copy by way of a second vector",
                       to->begin, to->end, from->begin, from->end);
    if (to->begin < to->end) flow_commit(flow, TASK_COPY, 2, 0);
    return NAM_OK;
}

void nam_copy_(NAM_SITE_, nam_flow *handle, uintptr_t to, size_t to_len, size_t size, uintptr_t from, size_t from_len) {
    Site site = {file, line};
    Flow *flow = flow_to_record(handle, site, "nam_copy");
    if (flow) flow_check(flow, site, record_copy(flow, to, to_len, size, from, from_len));
}

static nam_status record_fill(Flow *flow, uint64_t target, size_t len, size_t size, const void *element) {
    if (!element)
        return failure(NAM_ERROR_BAD_ARGUMENT, "the value of nam_fill is NULL" HELP "pass an array of %zu bytes", size);
    TRY(flow_reserve(flow, 1, size));
    Access *to = flow_next_accesses(flow);
    TRY(access_view(flow, target, len, size, ACCESS_WRITE, &(Subject){"the view", NULL, "nam_fill"}, to));
    if (to->begin == to->end) return NAM_OK;
    memcpy(flow->data.at + flow->data.count, element, size);
    flow->tasks.at[flow->tasks.count].element_size = size;
    flow_commit(flow, TASK_FILL, 1, size);
    return NAM_OK;
}

void nam_fill_(NAM_SITE_, nam_flow *handle, uintptr_t to, size_t len, size_t size, const void *value, bool indirect) {
    Site site = {file, line};
    if (indirect) memcpy(&value, value, sizeof value);
    Flow *flow = flow_to_record(handle, site, "nam_fill");
    if (flow) flow_check(flow, site, record_fill(flow, to, len, size, value));
}
