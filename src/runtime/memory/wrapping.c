/* Wrapping and unwrapping the host's memory, finding it by address, and keeping a mirror in step with it. */
#include "wrapping.h"

#include "runtime/device/profile.h"

#include <stdlib.h>
#include <string.h>

#define COMPARED_BYTES (4 * MIB)

static uint64_t start_of(const Vector *vector) { return (uintptr_t)vector->wrapping->host; }
static uint64_t end_of(const Vector *vector) { return start_of(vector) + vector->bytes - vector->begin; }
static bool is_empty_vector(const Vector *vector) { return vector->bytes == vector->begin; }
static char *host_at(const Vector *vector, uint64_t offset) {
    return vector->wrapping->host + (offset - vector->begin);
}

nam_status wrappings_enter(VectorPool *pool) {
    device_unlock(pool->device);
    pthread_mutex_lock(&pool->wrap_lock);
    return device_enter(pool->device);
}

/* ---- By address ---- */

/* The number of wrapped vectors that start below an address. */
static size_t count_below(const VectorPool *pool, uint64_t address) {
    size_t low = 0, high = pool->wrapped.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (start_of(pool->wrapped.at[middle]) < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const Vector *last_below(const VectorPool *pool, uint64_t address) {
    size_t count = count_below(pool, address);
    return count ? pool->wrapped.at[count - 1] : NULL;
}

static uint64_t handle_at(const Vector *vector, uint64_t address) {
    return vector->handle.base + vector->begin + (address - start_of(vector));
}

uint64_t wrapped_handle_of(const VectorPool *pool, uint64_t address) {
    const Vector *vector = last_below(pool, address + 1);
    return vector && address <= end_of(vector) ? handle_at(vector, address) : 0;
}

uint64_t wrapped_handle_ending_at(const VectorPool *pool, uint64_t address) {
    const Vector *vector = last_below(pool, address);
    return vector && address == end_of(vector) ? handle_at(vector, address) : 0;
}

const Vector *wrapped_overlap(const VectorPool *pool, uint64_t address, uint64_t bytes, const Vector *above) {
    const Vector *vector = bytes ? last_below(pool, above ? start_of(above) : address + bytes) : NULL;
    while (vector && is_empty_vector(vector) && start_of(vector) > address) vector = last_below(pool, start_of(vector));
    return vector && end_of(vector) > address ? vector : NULL;
}

static nam_status check_apart(const VectorPool *pool, const char *host, uint64_t bytes) {
    const Vector *other = wrapped_overlap(pool, (uintptr_t)host, bytes, NULL);
    if (!other) return NAM_OK;
    return failure(NAM_ERROR_OVERLAP,
                   "the %" PRIu64 " bytes at %p overlap the %" PRIu64 " bytes at %p, which are already wrapped" HELP
                   "wrap the whole allocation once: any pointer into it is then an argument",
                   bytes, (const void *)host, end_of(other) - start_of(other), (void *)other->wrapping->host);
}

static void unlist_vector(VectorPool *pool, const Vector *vector) {
    size_t place = count_below(pool, start_of(vector));
    if (place == pool->wrapped.count || pool->wrapped.at[place] != vector) return;
    Vector **at = pool->wrapped.at + place;
    memmove((void *)at, (void *)(at + 1), (--pool->wrapped.count - place) * sizeof *at);
    pool->has_wrapped = pool->wrapped.count;
}

/* An empty vector is listed only while no other has its address, since it would hide that one. */
static void list_vector(VectorPool *pool, Vector *vector) {
    if (is_empty_vector(vector) && (!start_of(vector) || wrapped_handle_of(pool, start_of(vector)))) return;
    size_t place = count_below(pool, start_of(vector));
    while (place < pool->wrapped.count && end_of(pool->wrapped.at[place]) <= end_of(vector))
        unlist_vector(pool, pool->wrapped.at[place]);
    Vector **at = pool->wrapped.at + place;
    memmove((void *)(at + 1), (void *)at, (pool->wrapped.count++ - place) * sizeof *at);
    *at = vector;
    pool->has_wrapped = true;
}

/* ---- Beginning and ending ---- */

/* A driver may refuse any pages, such as those of a file, and a mirror then does as well. */
static nam_status try_import(Device *device, Wrapping *wrapping, uint64_t bytes) {
    if (!bytes || !(device->adapter.abilities & ABILITY_UNIFIED_MEMORY)) return NAM_OK;
    Memory memory;
    nam_status status = device->backend->import(device->state, wrapping->host, bytes, &memory);
    if (status) return status == NAM_ERROR_DEVICE_LOST ? status : NAM_OK;
    wrapping->imported = memory;
    uint64_t offset = ((uintptr_t)wrapping->host - (uintptr_t)memory.host) / MEMORY_ALIGN * MEMORY_ALIGN;
    wrapping->range = (Range){.place = {&wrapping->imported, offset}, .size = memory.size - offset};
    return NAM_OK;
}

static void release_import(Device *device, Wrapping *wrapping) {
    if (wrapping->imported.size) device->backend->release(device->state, &wrapping->imported);
    wrapping->imported.size = 0;
}

static nam_status provide_memory(Vector *vector) {
    Wrapping *wrapping = vector->wrapping;
    TRY(try_import(vector->device, wrapping, vector->bytes - vector->begin));
    wrapping->is_mirrored = !wrapping->imported.size;
    if (wrapping->is_mirrored) return device_allocate(vector->device, MEMORY_DEVICE, vector->bytes, &vector->range);
    vector->range = &wrapping->range;
    /* The host's own pointers to it may be stored anywhere, and are the device's too. */
    vector->addressed = has_host_addresses(wrapping);
    return NAM_OK;
}

nam_status vector_wrap(VectorPool *pool, void *host, uint64_t bytes, Vector **vector) {
    TRY(check_apart(pool, host, bytes));
    TRY(RESERVE(pool->wrapped, 1));
    uint64_t begin = (uintptr_t)host % MEMORY_ALIGN;
    Vector *made;
    TRY(vector_create_bare(pool, begin + bytes, &made));
    made->begin = begin;
    made->wrapping = calloc(1, sizeof *made->wrapping);
    if (made->wrapping) made->wrapping->host = host;
    nam_status status = made->wrapping ? provide_memory(made) : no_host_memory();
    if (!status) status = handle_assign(&made->handle);
    if (status) {
        vector_release(made);
        return status;
    }
    list_vector(pool, made);
    *vector = made;
    return NAM_OK;
}

nam_status vector_unwrap(Vector *vector) {
    Device *device = vector->device;
    nam_status status = device->loss.code ? NAM_OK : wrapping_settle(vector, true);
    if (status && !device->loss.code) return status;
    unlist_vector(vector->pool, vector);
    release_import(device, vector->wrapping);
    if (handle_revoke(&vector->handle)) vector->handle.references--;
    return status;
}

void wrapping_free(Vector *vector) {
    Wrapping *wrapping = vector->wrapping;
    if (vector->range == &wrapping->range) vector->range = NULL;
    release_import(vector->device, wrapping);
    free(wrapping->resident.at);
    free(wrapping->dirty.at);
    free(wrapping->needed.at);
    free(wrapping->replaced.at);
    free(wrapping->written.at);
    free(wrapping);
}

/* ---- Mirrors ---- */

static void note_in_profile(Device *device, const char *name, Interval bytes, double start) {
    if (device->profile) profile_host_call(device, &(Work){name, .bytes = bytes.end - bytes.begin}, start);
}

nam_status wrapping_upload(Vector *vector, Interval bytes) {
    IntervalSet *resident = &vector->wrapping->resident;
    for (Interval gap; !is_empty(gap = intervals_first_gap(resident, bytes));) {
        double start = seconds_now();
        TRY(transfer_write(vector, gap.begin, host_at(vector, gap.begin), gap.end - gap.begin));
        TRY(intervals_add(resident, gap));
        note_in_profile(vector->device, "upload wrapped", gap, start);
    }
    return NAM_OK;
}

/* Writes to the host only what differs, since memory that no nam has really written may be read only. */
static nam_status download_changes(Vector *vector, Interval bytes) {
    char *fetched = malloc(min(bytes.end - bytes.begin, COMPARED_BYTES));
    nam_status status = fetched ? NAM_OK : no_host_memory();
    for (uint64_t at = bytes.begin; at < bytes.end && !status; at += COMPARED_BYTES) {
        uint64_t size = min(bytes.end - at, COMPARED_BYTES);
        status = transfer_read(vector, at, fetched, size);
        device_unlock(vector->device);
        if (!status && memcmp(host_at(vector, at), fetched, size) != 0) memcpy(host_at(vector, at), fetched, size);
        device_lock(vector->device);
    }
    free(fetched);
    return status;
}

static nam_status download(Vector *vector, Interval bytes) {
    if (is_empty(bytes)) return NAM_OK;
    double start = seconds_now();
    TRY(vector->wrapping->is_dirt_assumed
            ? download_changes(vector, bytes)
            : transfer_read(vector, bytes.begin, host_at(vector, bytes.begin), bytes.end - bytes.begin));
    note_in_profile(vector->device, "download wrapped", bytes, start);
    return NAM_OK;
}

/* After a flow that failed halfway, bytes may be dirty that were never resident. The host's are then the better. */
static nam_status download_resident(Vector *vector, Interval bytes) {
    while (!is_empty(bytes)) {
        Interval gap = intervals_first_gap(&vector->wrapping->resident, bytes);
        TRY(download(vector, (Interval){bytes.begin, min(gap.begin, bytes.end)}));
        bytes.begin = is_empty(gap) ? bytes.end : gap.end;
    }
    return NAM_OK;
}

nam_status wrapping_settle(Vector *vector, bool to_write) {
    Wrapping *wrapping = vector->wrapping;
    if (!wrapping->is_mirrored) return queue_wait(vector->device, vector_busy_until(vector, to_write));
    for (size_t i = 0; i < wrapping->dirty.count; i++) TRY(download_resident(vector, wrapping->dirty.at[i]));
    wrapping->dirty.count = 0;
    wrapping->is_dirt_assumed = false;
    return queue_wait(vector->device, to_write ? 0 : vector_busy_until(vector, false));
}

/* The program may pass the very memory that it has wrapped. */
static nam_status move_unlocked(Device *device, char *to, const char *from, uint64_t bytes) {
    device_unlock(device);
    if (bytes && to != from) memmove(to, from, bytes);
    return device_enter(device);
}

nam_status wrapping_read(Vector *vector, uint64_t offset, void *host, uint64_t bytes) {
    TRY(wrapping_settle(vector, false));
    return bytes ? move_unlocked(vector->device, host, host_at(vector, offset), bytes) : NAM_OK;
}

nam_status wrapping_write(Vector *vector, uint64_t offset, const void *host, uint64_t bytes) {
    TRY(wrapping_settle(vector, true));
    vector->wrapping->resident.count = 0;
    return move_unlocked(vector->device, host_at(vector, offset), host, bytes);
}

nam_status wrappings_hand_back(VectorPool *pool) {
    for (size_t i = 0; i < pool->wrapped.count; i++) {
        Vector *vector = pool->wrapped.at[i];
        if (vector->wrapping->dirty.count) TRY(wrapping_settle(vector, true));
        vector->wrapping->resident.count = 0;
        vector->wrapping->is_written = false;
    }
    return NAM_OK;
}
