/* Vectors over the program's own memory. A device that can import the host's pages works on them in place. Any other
 * keeps a mirror: flows upload what they need, and the next wait downloads what they wrote and forgets the rest.
 *
 * Such a vector's first byte is at offset Vector.begin, which is the host's address modulo MEMORY_ALIGN. So a handle's
 * offset tells the alignment on the device, as for any vector.
 *
 * Transfers give up the device's lock. So VectorPool.wrap_lock guards a Wrapping's sets, and keeps a wait in one thread
 * from coming between another's uploads and its submission. Everything here needs the device's lock too. */
#ifndef NAM_RUNTIME_MEMORY_WRAPPING_H
#define NAM_RUNTIME_MEMORY_WRAPPING_H

#include "runtime/support/intervals.h"
#include "vector.h"

struct Wrapping {
    char *host; /* the address of the byte at Vector.begin */
    bool is_mirrored;
    bool is_written; /* by work that was submitted since the last wait */

    Memory imported; /* while it is used in place; otherwise its size is 0 */
    Range range;

    /* Of a mirror, by offset in the vector. */
    IntervalSet resident; /* the device has these bytes as they now are */
    IntervalSet dirty;    /* and the host may not */
    bool is_dirt_assumed; /* some of them only because a nam writes through stored pointers */

    /* What the flow that is being submitted does. Bytes are `replaced` if it writes them all before it reads any. */
    IntervalSet needed, replaced, written;
};

/* Even a device that works in place may have other addresses for the pages. */
static inline bool has_host_addresses(const Wrapping *wrapping) {
    return !wrapping->is_mirrored && wrapping->imported.address == (uintptr_t)wrapping->imported.host;
}

/* Gives up the device's lock for a moment. The caller holds both locks afterwards, even if it fails. */
nam_status wrappings_enter(VectorPool *pool);
static inline void wrappings_leave(VectorPool *pool) { pthread_mutex_unlock(&pool->wrap_lock); }

/* The handle for a host address in wrapped memory, or just past some; else 0. */
uint64_t wrapped_handle_of(const VectorPool *pool, uint64_t address);

/* The same for the memory that ends exactly there, though other memory may begin there. */
uint64_t wrapped_handle_ending_at(const VectorPool *pool, uint64_t address);

/* The last vector that wraps any of so many bytes and lies below `above`, which may be NULL; or NULL. */
const Vector *wrapped_overlap(const VectorPool *pool, uint64_t address, uint64_t bytes, const Vector *above);

/* Lets go of what a vector that is being destroyed has for its wrapping. */
void wrapping_free(Vector *vector);

/* The rest need both locks, and may give up the device's. */

/* Makes a vector with a handle. */
nam_status vector_wrap(VectorPool *pool, void *host, uint64_t bytes, Vector **vector);

/* Gives the memory back to the host for good. It does so on a lost device too, but after no other failure. */
nam_status vector_unwrap(Vector *vector);

/* Makes these bytes of a mirror resident. */
nam_status wrapping_upload(Vector *vector, Interval bytes);

/* Gives the host all that the work so far writes to the vector. With `to_write`, the host may then change it. */
nam_status wrapping_settle(Vector *vector, bool to_write);

/* nam_read and nam_write. */
nam_status wrapping_read(Vector *vector, uint64_t offset, void *host, uint64_t bytes);
nam_status wrapping_write(Vector *vector, uint64_t offset, const void *host, uint64_t bytes);

/* For a wait: settles every mirror, and assumes from then on that the host has changed it. */
nam_status wrappings_hand_back(VectorPool *pool);

#endif
