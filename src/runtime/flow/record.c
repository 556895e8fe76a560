/* Adding tasks to a flow and holding their vectors; and the simple cases: copies, fills, pictures and scratch. */
#include "flow.h"

#include "runtime/memory/wrapping.h"

#include <string.h>

nam_status flow_reserve(Flow *flow, size_t accesses, size_t data_bytes) {
    TRY(RESERVE(flow->graph.tasks, 1));
    TRY(RESERVE(flow->graph.schedule.steps, 1));
    TRY(RESERVE(flow->graph.schedule.accesses,
                accesses + 1)); /* never empty, so that the lists have ends to point at */
    return RESERVE(flow->data, data_bytes + 1);
}

Step *flow_commit(Flow *flow, TaskKind kind, size_t accesses, size_t data_bytes) {
    Schedule *schedule = &flow->graph.schedule;
    Task *task = &flow->graph.tasks.at[flow->graph.tasks.count++];
    task->kind = kind;
    task->data = (uint32_t)flow->data.count;
    flow->data.count += data_bytes;
    Step *step = &schedule->steps.at[schedule->steps.count++];
    *step = (Step){.first_access = (uint32_t)schedule->accesses.count, .access_count = (uint32_t)accesses};
    schedule->accesses.count += accesses;
    return step;
}

/* Locked. */
static void add_mode(Use *use, uint32_t mode) {
    if (mode & ~use->mode & ACCESS_WRITE) use->vector->open_writes++;
    if (mode & USE_ESCAPES) use->vector->addressed = true;
    use->mode |= mode;
}

static nam_status add_use(Flow *flow, uint64_t handle, uint32_t mode, const Subject *subject, uint32_t *index) {
    TRY(RESERVE(flow->uses, 1));
    TRY(RESERVE(flow->graph.schedule.resources, 1));
    TRY(map_reserve(&flow->use_of));
    HandleEntry *entry;
    TRY(handle_acquire(handle, flow->device, subject, &entry));
    *index = (uint32_t)flow->uses.count++;
    flow->graph.schedule.resources.count++;
    map_set(&flow->use_of, handle_base(handle), flow->uses.count);
    Use *use = &flow->uses.at[*index];
    *use = (Use){(Vector *)entry, ACCESS_READ, handle_base(handle)};
    device_lock(flow->device);
    use->vector->open_uses++;
    flow->has_wrapped |= use->vector->wrapping != NULL;
    add_mode(use, mode);
    device_unlock(flow->device);
    return NAM_OK;
}

nam_status flow_use(Flow *flow, uint64_t handle, uint32_t mode, const Subject *subject, uint32_t *index) {
    uintptr_t known = map_get(&flow->use_of, handle_base(handle));
    Use *use = known ? &flow->uses.at[known - 1] : NULL;
    if (!use || use->vector->handle.base != handle_base(handle) || handle_offset(handle) > HANDLE_MAX_BYTES)
        return add_use(flow, handle, mode, subject, index);
    *index = (uint32_t)known - 1;
    if ((use->mode & USE_PRESENTED) && (mode & ACCESS_WRITE))
        return failure(NAM_ERROR_PRESENTED,
                       "%s is written, but this flow has already presented its vector" HELP
                       "call nam_present after the last write, or write to a second vector",
                       SUBJECT_TEXT(subject));
    if (mode & ~use->mode) {
        device_lock(flow->device);
        add_mode(use, mode);
        device_unlock(flow->device);
    }
    return NAM_OK;
}

static uint64_t as_handle(const Flow *flow, uint64_t pointer) {
    if (is_handle(pointer)) return pointer;
    device_lock(flow->device);
    uint64_t handle = wrapped_handle_of(flow->pool->vectors, pointer);
    device_unlock(flow->device);
    return handle ?: pointer;
}

static nam_status access_view(Flow *flow, uint64_t handle, size_t len, size_t size, uint32_t mode,
                              const Subject *subject, Access *access) {
    uint64_t bytes;
    handle = as_handle(flow, handle);
    TRY(flow_use(flow, handle, mode, subject, &access->resource));
    TRY(vector_check_range(flow->uses.at[access->resource].vector, handle, len, size, subject, &bytes));
    access->begin = handle_offset(handle);
    access->end = access->begin + bytes;
    access->mode = mode;
    return NAM_OK;
}

nam_status flow_copy(Flow *flow, uint64_t target, size_t target_len, size_t size, uint64_t source, size_t source_len) {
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

nam_status flow_fill(Flow *flow, uint64_t target, size_t len, size_t size, const void *element) {
    if (!element)
        return failure(NAM_ERROR_BAD_ARGUMENT, "the value of nam_fill is NULL" HELP "pass an array of %zu bytes", size);
    TRY(flow_reserve(flow, 1, size));
    Access *to = flow_next_accesses(flow);
    TRY(access_view(flow, target, len, size, ACCESS_WRITE, &(Subject){"the view", NULL, "nam_fill"}, to));
    if (to->begin == to->end) return NAM_OK;
    memcpy(flow->data.at + flow->data.count, element, size);
    flow_next_task(flow)->element_size = size;
    flow_commit(flow, TASK_FILL, 1, size);
    return NAM_OK;
}

nam_status flow_present(Flow *flow, uint64_t pixels, size_t len) {
    device_lock(flow->device);
    nam_status status = window_check_open(flow->pool->window, "nam_present");
    Picture picture = {.size = flow->pool->window->size};
    device_unlock(flow->device);
    TRY(status);
    Access access;
    TRY(access_view(flow, pixels, len, sizeof(uint32_t), ACCESS_READ | USE_PRESENTED,
                    &(Subject){"the view", NULL, "nam_present"}, &access));
    picture.vector = flow->uses.at[access.resource].vector;
    picture.offset = access.begin;
    if (picture.offset % sizeof(uint32_t))
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "the view of nam_present starts at byte %" PRIu64 " of its vector" HELP
                       "pixels must be aligned to 4 bytes",
                       picture.offset);
    if (len < saturating_mul(picture.size.x, picture.size.y))
        return failure(NAM_ERROR_TOO_FEW_PIXELS,
                       "the view of nam_present has %zu pixels, but the window takes %zu x %zu" HELP
                       "resize the vector whenever you call nam_window_resize",
                       len, picture.size.x, picture.size.y);
    flow->picture = picture;
    return NAM_OK;
}

static nam_status make_vector(VectorPool *pool, uint64_t bytes, Vector **vector) {
    const Device *device = pool->device;
    if (bytes > device->adapter.info.max_vector_bytes)
        return failure(NAM_ERROR_OUT_OF_MEMORY,
                       "%" PRIu64 " bytes of scratch are more than the %zu bytes that a vector can have on %s" HELP
                       "work on the data in parts",
                       bytes, device->adapter.info.max_vector_bytes, device->adapter.name);
    TRY(vector_create(pool, bytes, bytes, vector));
    return handle_assign(&(*vector)->handle);
}

/* Closing the flow drops the handle of a USE_OWNED vector, as nam_vec_free would. */
nam_status flow_replace_scratch(Flow *flow, uint64_t bytes) {
    Device *device = flow->device;
    Vector *vector = NULL;
    uint32_t index;
    nam_status status = device_enter(device);
    if (!status) status = make_vector(flow->pool->vectors, bytes, &vector);
    device_unlock(device);
    if (!status)
        status = flow_use(flow, vector->handle.base, USE_OWNED, &(Subject){"the scratch", NULL, "a flow"}, &index);
    if (!status) flow->scratch = (nam_view_){(void *)(uintptr_t)vector->handle.base, bytes};
    device_lock(device);
    if (status && vector) handle_revoke(&vector->handle);
    if (status) vector_release(vector);
    device_unlock(device);
    return status;
}
