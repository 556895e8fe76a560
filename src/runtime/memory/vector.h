/* Vectors as the runtime holds them. The user's handle is one reference, and each open flow or running call that uses
 * the vector has another. Its memory is freed when all references are gone and its last work has run. Everything here
 * needs the device's lock.
 *
 * An indirect access goes through a pointer that is stored in a vector, where the runtime cannot see it. So work with
 * indirect accesses counts as using every vector whose address was taken, and freeing such a vector is deferred until
 * the flows with indirect accesses that were open at the time have ended. */
#ifndef NAM_RUNTIME_MEMORY_VECTOR_H
#define NAM_RUNTIME_MEMORY_VECTOR_H

#include "runtime/device/device.h"
#include "runtime/support/handle.h"

typedef struct Vector Vector;
typedef struct Wrapping Wrapping; /* wrapping.h */

/* An open flow with indirect accesses. */
typedef struct IndirectUser {
    uint64_t epoch; /* its number among all such flows so far, or 0 while it is not one */
    struct IndirectUser *older, *newer;
} IndirectUser;

/* The vectors of one device. */
typedef struct {
    Device *device;
    Vector *live, *deferred;
    Vector *cell_heap;                     /* behind malloc in nams; NULL until one needs it */
    uint64_t indirect_use, indirect_write; /* the last serials with indirect accesses, and with such writes */
    uint64_t epoch;                        /* of the newest IndirectUser so far */
    IndirectUser *oldest, *newest;

    pthread_mutex_t wrap_lock; /* see wrapping.h */
    LIST(Vector *) wrapped;    /* by the host's address; changing the list takes both locks */
    atomic_bool has_wrapped;   /* whether that has any, for those that hold neither */
} VectorPool;

struct Vector {
    HandleEntry handle; /* first, so that a handle leads here */
    Device *device;
    VectorPool *pool;
    Range *range;                    /* its capacity */
    Wrapping *wrapping;              /* NULL unless it is the program's own memory */
    uint64_t begin;                  /* the offset of its first byte; 0 unless it is wrapped, or OpenMP's */
    uint64_t bytes;                  /* the offset of its end, which is constant while an open flow uses it */
    uint64_t last_use, last_write;   /* serials */
    uint32_t open_uses, open_writes; /* counts of open flows */
    bool addressed;                  /* its address was taken, so indirect accesses may reach it */
    uint64_t epoch_at_free;          /* VectorPool.epoch when its free was deferred */
    Vector *next, **link;            /* in one of the pool's two lists */
};

static inline Place vector_place(const Vector *vector, uint64_t offset) {
    return place_after(vector->range->place, offset);
}

/* Makes a vector with one reference, no handle and undefined contents. May give up the lock. */
nam_status vector_create(VectorPool *pool, uint64_t bytes, uint64_t capacity, Vector **vector);

/* The same, for the caller to give it a range. */
nam_status vector_create_bare(VectorPool *pool, uint64_t bytes, Vector **vector);

/* Drops a reference. Takes NULL. */
void vector_release(Vector *vector);

/* Notes that the batch just ended uses the vector. */
void vector_touch(Vector *vector, bool written);

/* The serial that the host must wait for before it reads the vector, or writes it. */
uint64_t vector_busy_until(const Vector *vector, bool to_write);

/* The bytes from an offset to the vector's end, or 0 if it lies outside. */
static inline uint64_t vector_bytes_after(const Vector *vector, uint64_t offset) {
    return offset >= vector->begin && offset <= vector->bytes ? vector->bytes - offset : 0;
}

/* Checks that `count` elements from `handle` lie inside the vector, and gives their size. Needs no lock. */
nam_status vector_check_range(const Vector *vector, uint64_t handle, uint64_t count, uint64_t element_size,
                              const Subject *subject, uint64_t *bytes);

/* Between these calls, no vector whose address was taken is freed. The second also takes a user that never began. */
void vectors_begin_indirect(VectorPool *pool, IndirectUser *user);
void vectors_end_indirect(VectorPool *pool, IndirectUser *user);

/* Makes all handles stale, and frees nothing. */
void vectors_revoke_all(VectorPool *pool);
void vectors_free_all(VectorPool *pool);

/* In cell_heap.c. The first makes the heap if there is none, and may give up the lock. */
nam_status cell_heap_reserve(VectorPool *pool);
void cell_heap_describe(const VectorPool *pool, nam_header *header);

/* Transfers that the host asks for, ordered after the work submitted so far. All may give up the lock. */
nam_status transfer_read(Vector *vector, uint64_t offset, void *host, uint64_t bytes);
nam_status transfer_write(Vector *vector, uint64_t offset, const void *host, uint64_t bytes);
nam_status transfer_zero(Vector *vector, uint64_t offset, uint64_t bytes);
nam_status transfer_copy(Vector *to, Vector *from, uint64_t bytes);

#endif
