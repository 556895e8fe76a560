/* The life of a vector: references, the serials of its last uses, and deferred frees. */
#include "vector.h"

#include "wrapping.h"

#include <stdlib.h>

static void link_into(Vector **list, Vector *vector) {
    vector->next = *list;
    vector->link = list;
    if (vector->next) vector->next->link = &vector->next;
    *list = vector;
}

static void unlink_vector(Vector *vector) {
    *vector->link = vector->next;
    if (vector->next) vector->next->link = vector->link;
}

nam_status vector_create_bare(VectorPool *pool, uint64_t bytes, Vector **vector) {
    Vector *made = malloc(sizeof *made);
    if (!made) return no_host_memory();
    *made = (Vector){{.owner = pool->device, .references = 1}, pool->device, pool, .bytes = bytes};
    link_into(&pool->live, made);
    *vector = made;
    return NAM_OK;
}

nam_status vector_create(VectorPool *pool, uint64_t bytes, uint64_t capacity, Vector **vector) {
    Range *range;
    TRY(device_allocate(pool->device, MEMORY_DEVICE, capacity, &range));
    nam_status status = vector_create_bare(pool, bytes, vector);
    if (status)
        heap_free(range);
    else
        (*vector)->range = range;
    return status;
}

static void destroy(Vector *vector) {
    if (vector->handle.base) handle_revoke(&vector->handle); /* only a mirror or the heap still has one */
    unlink_vector(vector);
    if (vector->wrapping) wrapping_free(vector);
    queue_free_after(vector->device, vector->range, vector_busy_until(vector, true));
    free(vector);
}

void vector_release(Vector *vector) {
    if (!vector || --vector->handle.references) return;
    VectorPool *pool = vector->pool;
    if (!vector->addressed || !pool->oldest) {
        destroy(vector);
        return;
    }
    unlink_vector(vector);
    link_into(&pool->deferred, vector);
    vector->epoch_at_free = pool->epoch;
}

void vector_touch(Vector *vector, bool written) {
    vector->last_use = vector->device->queue.submitted;
    if (written) vector->last_write = vector->last_use;
}

uint64_t vector_busy_until(const Vector *vector, bool to_write) {
    uint64_t own = to_write ? vector->last_use : vector->last_write;
    return vector->addressed ? max(own, to_write ? vector->pool->indirect_use : vector->pool->indirect_write) : own;
}

nam_status vector_check_range(const Vector *vector, uint64_t handle, uint64_t count, uint64_t element_size,
                              const Subject *subject, uint64_t *bytes) {
    uint64_t offset = handle_offset(handle);
    *bytes = saturating_mul(count, element_size);
    if (offset >= vector->begin && offset <= vector->bytes && *bytes <= vector->bytes - offset) return NAM_OK;
    return failure(
        NAM_ERROR_RANGE,
        "%s covers %" PRIu64 " elements of %" PRIu64 " bytes from byte %" PRId64 ", but its vector has %" PRIu64
        " bytes" HELP "take slices with nam_sub, and leave .ptr and .len as they are",
        SUBJECT_TEXT(subject), count, element_size, (int64_t)(offset - vector->begin), vector->bytes - vector->begin);
}

void vectors_begin_indirect(VectorPool *pool, IndirectUser *user) {
    *user = (IndirectUser){.epoch = ++pool->epoch, .older = pool->newest};
    *(pool->newest ? &pool->newest->newer : &pool->oldest) = user;
    pool->newest = user;
}

void vectors_end_indirect(VectorPool *pool, IndirectUser *user) {
    if (!user->epoch) return;
    user->epoch = 0;
    *(user->older ? &user->older->newer : &pool->oldest) = user->newer;
    *(user->newer ? &user->newer->older : &pool->newest) = user->older;
    if (user->older) return;
    for (Vector *vector = pool->deferred, *next; vector; vector = next) {
        next = vector->next;
        if (!pool->oldest || vector->epoch_at_free < pool->oldest->epoch) destroy(vector);
    }
}

void vectors_revoke_all(VectorPool *pool) {
    for (Vector *vector = pool->live; vector; vector = vector->next) handle_revoke(&vector->handle);
}

void vectors_free_all(VectorPool *pool) {
    vectors_revoke_all(pool);
    for (Vector *vector = pool->live, *next; vector; vector = next) {
        next = vector->next;
        destroy(vector);
    }
    free((void *)pool->wrapped.at);
}
