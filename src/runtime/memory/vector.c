/* The life of a vector. Stored pointers are invisible to the runtime, so work that follows them counts as using every
 * vector whose address was taken: those wait for all such work, and outlive the open flows that hold some. */
#include "vector.h"

#include <stdlib.h>

static void join(Vector **list, Vector *vector) {
    vector->next = *list;
    vector->link = list;
    if (vector->next) vector->next->link = &vector->next;
    *list = vector;
}

static void part(Vector *vector) {
    *vector->link = vector->next;
    if (vector->next) vector->next->link = vector->link;
}

nam_status vector_create(nam_device *device, uint64_t bytes, uint64_t capacity, Vector **vector) {
    Vector *made = malloc(sizeof *made);
    if (!made) return no_host_memory();
    *made = (Vector){.named = {.device = device, .references = 1}, .bytes = bytes};
    nam_status status = device_allocate(device, MEMORY_DEVICE, capacity, &made->range);
    if (status) {
        free(made);
        return status;
    }
    join(&device->vectors, made);
    *vector = made;
    return NAM_OK;
}

static void destroy(Vector *vector) {
    if (vector->named.base) handle_revoke(&vector->named); /* a mirror's */
    part(vector);
    queue_free_after(vector->named.device, vector->range, vector_busy_until(vector, true));
    free(vector);
}

void vector_release(Vector *vector) {
    if (!vector || --vector->named.references) return;
    nam_device *device = vector->named.device;
    if (!vector->addressed || !device->first_follower) {
        destroy(vector);
        return;
    }
    part(vector);
    join(&device->limbo, vector);
    vector->followers_at_free = device->follower_count;
}

void vector_touch(Vector *vector, bool written) {
    vector->last_use = vector->named.device->queue.submitted;
    if (written) vector->last_write = vector->last_use;
}

uint64_t vector_busy_until(const Vector *vector, bool to_write) {
    const nam_device *device = vector->named.device;
    uint64_t own = to_write ? vector->last_use : vector->last_write;
    return vector->addressed ? most(own, to_write ? device->stored_use : device->stored_write) : own;
}

nam_status vector_check_range(const Vector *vector, uint64_t handle, uint64_t count, uint64_t element_size,
                              const Subject *subject, uint64_t *bytes) {
    uint64_t offset = handle_offset(handle);
    *bytes = times(count, element_size);
    if (offset <= vector->bytes && *bytes <= vector->bytes - offset) return NAM_OK;
    return failure(NAM_ERROR_RANGE,
                   "%s covers %" PRIu64 " elements of %" PRIu64 " bytes from byte %" PRIu64
                   ", but its vector has %" PRIu64 " bytes" HELP
                   "take slices with nam_sub, and leave .ptr and .len as they are",
                   SUBJECT_TEXT(subject), count, element_size, offset, vector->bytes);
}

void vectors_collect(nam_device *device, uint64_t first_follower) {
    for (Vector *vector = device->limbo, *next; vector; vector = next) {
        next = vector->next;
        if (vector->followers_at_free < first_follower) destroy(vector);
    }
}

void vectors_revoke_all(nam_device *device) {
    for (Vector *vector = device->vectors; vector; vector = vector->next) handle_revoke(&vector->named);
}

void vectors_free_all(nam_device *device) {
    vectors_revoke_all(device);
    for (Vector *vector = device->vectors, *next; vector; vector = next) {
        next = vector->next;
        destroy(vector);
    }
}
