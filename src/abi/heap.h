/* The heap behind malloc in nams. The runtime provides zeroed bookkeeping, and device/support/allocator.c keeps it.
 *
 *     [ nam_heap ][ used: a word for each 32 granules, and one more ][ nam_heap_marks for each 32 ][ granules ]
 *     ^ nam_header.heap                                                     nam_header.heap_granules ^ */
#ifndef NAM_ABI_HEAP_H
#define NAM_ABI_HEAP_H

#include <stdint.h>

/* Every block is a whole number of granules. */
enum { NAM_GRANULE_BYTES = 16, NAM_GRANULES_IN_WORD = 32 };

/* Sums of a few granule numbers must fit in 32 bits. */
#define NAM_MAX_HEAP_BYTES (UINT64_C(16) << 30)

enum { NAM_SHARED_CURSORS = 61 };

/* The fields before the bitmap are only hints. They lie in separate cache lines. */
typedef struct {
    uint32_t levels[32]; /* for each power of two of sizes: how far up in the heap the last such block found room */
    uint32_t refused;    /* a number of granules that has found no room since the last free; or 0 */
    uint32_t refused_aligned; /* with that, the size and alignment of an aligned block that has found none; or 0 */
    uint32_t padding[30];
    uint32_t cursors[NAM_SHARED_CURSORS][16]; /* on a CPU: the granule after the last block of a range of cells */
    uint32_t used[];
} nam_heap;

/* A bit for each granule. */
typedef struct {
    uint32_t ends;   /* it is the last of its block */
    uint32_t guards; /* and it is the red zone of a block that a checked nam allocated */
} nam_heap_marks;

static inline uint64_t nam_heap_bookkeeping_bytes(uint64_t words) {
    return sizeof(nam_heap) + (words + 1) * sizeof(uint32_t) + words * sizeof(nam_heap_marks);
}

#endif
