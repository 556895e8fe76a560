/* Vectors as the runtime holds them. The user's handle is one reference, and each open flow or running call that uses
 * the vector has another; its memory goes back when they are gone and its last work has run. Everything here needs the
 * device's lock. */
#ifndef NAM_RUNTIME_VECTOR_H
#define NAM_RUNTIME_VECTOR_H

#include "handle.h"
#include "runtime/device/device.h"

struct Vector {
    Named named;
    Range *range;                    /* its capacity */
    uint64_t bytes;                  /* its length, which is constant while an open flow uses it */
    uint64_t last_use, last_write;   /* serials */
    uint32_t open_uses, open_writes; /* open flows */
    bool addressed;                  /* stored pointers may reach it */
    uint64_t followers_at_free;      /* in limbo: nam_device.follower_count when it came there */
    Vector *next, **link;            /* among the device's vectors, or in limbo */
};

static inline Place vector_place(const Vector *vector, uint64_t offset) {
    return place_after(vector->range->place, offset);
}

/* One with a reference, no handle and undefined contents. May give up the lock. */
nam_status vector_create(nam_device *device, uint64_t bytes, uint64_t capacity, Vector **vector);

/* Drops a reference. Takes NULL. */
void vector_release(Vector *vector);

/* Notes that the batch just ended uses it. */
void vector_touch(Vector *vector, bool written);

/* The serial that the host must wait for before it reads, or writes. */
uint64_t vector_busy_until(const Vector *vector, bool to_write);

/* Checks that `count` elements from `handle` lie inside, and gives their size. Needs no lock. */
nam_status vector_check_range(const Vector *vector, uint64_t handle, uint64_t count, uint64_t element_size,
                              const Subject *subject, uint64_t *bytes);

/* Frees the vectors in limbo that no flow from this Flow.follower on can reach. */
void vectors_collect(nam_device *device, uint64_t first_follower);
void vectors_revoke_all(nam_device *device);
void vectors_free_all(nam_device *device);

/* Transfers that the host asks for, ordered after the work submitted so far. All may give up the lock. */
nam_status transfer_read(Vector *vector, uint64_t offset, void *host, uint64_t bytes);
nam_status transfer_write(Vector *vector, uint64_t offset, const void *host, uint64_t bytes);
nam_status transfer_zero(Vector *vector, uint64_t offset, uint64_t bytes);
nam_status transfer_copy(Vector *to, Vector *from, uint64_t bytes);

#endif
