/* Suballocation of one kind of memory, in constant time. The caller provides the locking. */
#ifndef NAM_RUNTIME_DEVICE_HEAP_H
#define NAM_RUNTIME_DEVICE_HEAP_H

#include "runtime/backend/backend.h"

typedef struct Heap Heap;

/* Part of a block. Its offset and size are multiples of MEMORY_ALIGN. */
typedef struct Range {
    Place place;
    uint64_t size;
    Heap *heap;
    struct Range *next;     /* in its bin while free; otherwise the owner may use this link */
    struct Range *previous; /* in its bin */
    struct Range *below, *above;
    bool is_free;
} Range;

enum { HEAP_BINS = 4 * 64 };

/* Set the first three fields, and zero the rest. */
struct Heap {
    const Backend *backend;
    void *state;
    MemoryKind kind;
    uint64_t held_bytes, spare_bytes; /* in all blocks, and in the empty ones */
    uint64_t filled_bins[HEAP_BINS / 64];
    Range *bins[HEAP_BINS];
};

nam_status heap_allocate(Heap *heap, uint64_t size, Range **range);

/* Takes NULL, and cannot fail. A few empty blocks are kept for reuse. */
void heap_free(Range *range);

/* Gives the empty blocks back. */
void heap_trim(Heap *heap);

#endif
