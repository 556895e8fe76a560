/* Moving data between the host and a vector, by one of three routes. A mapped vector is copied directly, once its work
 * has run. Any other passes through staging memory in chunks, so that the host copies one while the device copies
 * another. The chunks take the transfer queue if the main queue is busy with work that does not use the vector. */
#include "vector.h"

#include <string.h>

#define MIN_CHUNK_BYTES (512 * KIB)
#define MAX_CHUNK_BYTES (4 * MIB)

enum { READS_IN_FLIGHT = 4 };

typedef struct {
    Range *staging;
    uint64_t serial;
} Chunk;

static uint64_t chunk_size(uint64_t bytes) {
    return min(bytes, min(align_up(bytes / 8 + 1, MIN_CHUNK_BYTES), MAX_CHUNK_BYTES));
}

static nam_status copy_unlocked(Device *device, void *to, const void *from, uint64_t bytes) {
    device_unlock(device);
    copier_copy(&device->copier, to, from, bytes);
    return device_enter(device);
}

static nam_status submit_copy(Device *device, Place to, Place from, uint64_t bytes) {
    nam_status status = batch_begin(device);
    if (!status) device->backend->copy(device->state, to, from, bytes);
    if (to.memory->host) device->queue.for_host = true;
    return batch_end(device, status);
}

static nam_status stage(Device *device, const Range *staging, const char *host, uint64_t bytes) {
    TRY(copy_unlocked(device, place_host(staging->place), host, bytes));
    return device_flush(device, staging->place, bytes);
}

static nam_status unstage(Device *device, char *host, const Range *staging, uint64_t bytes) {
    TRY(device_invalidate(device, staging->place, bytes));
    return copy_unlocked(device, host, place_host(staging->place), bytes);
}

/* Says whether to use the transfer queue, and if so has waited for the vector's own work. */
static nam_status choose_transfer_queue(const Vector *vector, bool to_write, bool *is_chosen) {
    Device *device = vector->device;
    const Queue *queue = &device->queue;
    uint64_t own = vector_busy_until(vector, to_write);
    *is_chosen = false;
    if (!(device->adapter.abilities & ABILITY_TRANSFER_QUEUE) || queue->last_flow <= own) return NAM_OK;
    TRY(queue_wait(device, own));
    TRY(queue_poll(device));
    *is_chosen = queue->last_flow > queue->completed;
    return NAM_OK;
}

static nam_status copy_on_transfer_queue(Device *device, Place to, Place from, uint64_t bytes) {
    uint64_t after = device->queue.completed;
    device_unlock(device);
    nam_status status = device->backend->transfer_queue_copy(device->state, to, from, bytes, after);
    TRY(device_enter(device));
    return status;
}

/* From `source` to the vector, or from the vector to `target`. */
static nam_status use_transfer_queue(Vector *vector, uint64_t offset, const char *source, char *target,
                                     uint64_t bytes) {
    Device *device = vector->device;
    Range *staging;
    TRY(device_allocate(device, MEMORY_STAGING, min(bytes, MAX_CHUNK_BYTES), &staging));
    nam_status status = NAM_OK;
    for (uint64_t at = 0; at < bytes && !status; at += MAX_CHUNK_BYTES) {
        uint64_t size = min(bytes - at, MAX_CHUNK_BYTES);
        Place place = vector_place(vector, offset + at);
        if (source) status = stage(device, staging, source + at, size);
        if (!status)
            status =
                copy_on_transfer_queue(device, source ? place : staging->place, source ? staging->place : place, size);
        if (!status && !source) status = unstage(device, target + at, staging, size);
    }
    heap_free(staging);
    return status;
}

static nam_status request_chunk(Vector *vector, uint64_t offset, uint64_t bytes, Chunk *chunk) {
    Device *device = vector->device;
    if (!chunk->staging) TRY(device_allocate(device, MEMORY_STAGING, bytes, &chunk->staging));
    TRY(submit_copy(device, chunk->staging->place, vector_place(vector, offset), bytes));
    chunk->serial = device->queue.submitted;
    vector_touch(vector, false);
    return NAM_OK;
}

static nam_status stream_out(Vector *vector, uint64_t offset, char *host, uint64_t bytes, Chunk *ring) {
    Device *device = vector->device;
    uint64_t size = chunk_size(bytes), count = divide_up(bytes, size);
    for (uint64_t asked = 0, done = 0; done < count; done++) {
        for (; asked < min(count, done + READS_IN_FLIGHT); asked++)
            TRY(request_chunk(vector, offset + asked * size, min(size, bytes - asked * size),
                              &ring[asked % READS_IN_FLIGHT]));
        const Chunk *chunk = &ring[done % READS_IN_FLIGHT];
        TRY(queue_wait(device, chunk->serial));
        TRY(unstage(device, host + done * size, chunk->staging, min(size, bytes - done * size)));
    }
    return NAM_OK;
}

nam_status transfer_read(Vector *vector, uint64_t offset, void *host, uint64_t bytes) {
    Device *device = vector->device;
    Place place = vector_place(vector, offset);
    if (!bytes || (place.memory->host && !place.memory->uncached)) {
        TRY(queue_wait(device, vector_busy_until(vector, false)));
        TRY(device_invalidate(device, place, bytes));
        return bytes ? copy_unlocked(device, host, place_host(place), bytes) : NAM_OK;
    }
    bool is_chosen;
    TRY(choose_transfer_queue(vector, false, &is_chosen));
    if (is_chosen) return use_transfer_queue(vector, offset, NULL, host, bytes);
    Chunk ring[READS_IN_FLIGHT] = {0};
    nam_status status = stream_out(vector, offset, host, bytes, ring);
    for (int i = 0; i < READS_IN_FLIGHT; i++) queue_free_after(device, ring[i].staging, ring[i].serial);
    return status;
}

static nam_status send_chunk(Vector *vector, uint64_t offset, const char *host, uint64_t bytes) {
    Device *device = vector->device;
    Range *staging;
    TRY(queue_make_room(device));
    TRY(device_allocate(device, MEMORY_STAGING, bytes, &staging));
    nam_status status = stage(device, staging, host, bytes);
    if (!status) status = submit_copy(device, vector_place(vector, offset), staging->place, bytes);
    if (!status) vector_touch(vector, true);
    queue_free_after(device, staging, status ? 0 : device->queue.submitted);
    return status;
}

nam_status transfer_write(Vector *vector, uint64_t offset, const void *host, uint64_t bytes) {
    Device *device = vector->device;
    Place place = vector_place(vector, offset);
    if (place.memory->host) {
        TRY(queue_wait(device, vector_busy_until(vector, true)));
        return copy_unlocked(device, place_host(place), host, bytes);
    }
    /* What fits in the staging memory joins the main queue without waiting for anything. */
    bool is_chosen = false;
    if (device->queue.staged_bytes + bytes > MAX_STAGED_BYTES) TRY(choose_transfer_queue(vector, true, &is_chosen));
    if (is_chosen) return use_transfer_queue(vector, offset, host, NULL, bytes);
    for (uint64_t at = 0, size = chunk_size(bytes); at < bytes; at += size)
        TRY(send_chunk(vector, offset + at, (const char *)host + at, min(size, bytes - at)));
    return NAM_OK;
}

static bool is_host_accessible(const Vector *vector, bool to_write) {
    const Memory *memory = vector->range->place.memory;
    return memory->host && (to_write || !memory->uncached) &&
           vector_busy_until(vector, to_write) <= vector->device->queue.completed;
}

nam_status transfer_zero(Vector *vector, uint64_t offset, uint64_t bytes) {
    Device *device = vector->device;
    Place place = vector_place(vector, offset);
    if (is_host_accessible(vector, true)) {
        device_unlock(device);
        memset(place_host(place), 0, bytes);
        return device_enter(device);
    }
    TRY(queue_make_room(device));
    nam_status status = batch_begin(device);
    TRY(batch_end(device, status ? status : batch_fill(device, place, bytes, "", 1)));
    vector_touch(vector, true);
    return NAM_OK;
}

nam_status transfer_copy(Vector *to, Vector *from, uint64_t bytes) {
    Device *device = to->device;
    if (is_host_accessible(to, true) && is_host_accessible(from, false))
        return copy_unlocked(device, place_host(to->range->place), place_host(from->range->place), bytes);
    TRY(queue_make_room(device));
    TRY(submit_copy(device, to->range->place, from->range->place, bytes));
    vector_touch(to, true);
    vector_touch(from, false);
    return NAM_OK;
}
