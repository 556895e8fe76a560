/* Device code's view of the heap that abi/heap.h lays out. */
#ifndef NAM_DEVICE_SUPPORT_HEAP_H
#define NAM_DEVICE_SUPPORT_HEAP_H

#include "abi/heap.h"
#include "device/support/support.h"

enum { GRANULE = NAM_GRANULE_BYTES, BITS = NAM_GRANULES_IN_WORD };

#define NO_GRANULE UINT32_MAX

typedef struct {
    nam_heap *state;
    nam_heap_marks *marks;
    char *granules;
    uint32_t count; /* of granules; 0 if the device has no heap yet */
} Heap;

INLINE Heap the_heap(void) {
    const nam_header *header = __nam_header();
    return (Heap){header->heap, (nam_heap_marks *)(header->heap->used + header->heap_words + 1), header->heap_granules,
                  header->heap_words * BITS};
}

INLINE uint32_t peek(const uint32_t *word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }
INLINE uint32_t set_bits(uint32_t *word, uint32_t bits) { return __atomic_fetch_or(word, bits, __ATOMIC_RELAXED); }
INLINE void clear_bits(uint32_t *word, uint32_t bits) { __atomic_fetch_and(word, ~bits, __ATOMIC_RELAXED); }

INLINE uint32_t bit_of(uint32_t granule) { return 1u << granule % BITS; }
INLINE bool is_used(Heap heap, uint32_t granule) { return peek(&heap.state->used[granule / BITS]) & bit_of(granule); }
INLINE bool is_guard(Heap heap, uint32_t granule) { return peek(&heap.marks[granule / BITS].guards) & bit_of(granule); }

/* The bits of a word that stand for the granules from `first` to `last`, of which it has at least one. */
INLINE uint32_t bits_in(uint32_t word, uint32_t first, uint32_t last) {
    return (word == first / BITS ? ~0u << first % BITS : ~0u) & (word == last / BITS ? ~0u >> ~last % BITS : ~0u);
}

INLINE char *address_of(Heap heap, uint32_t granule) { return heap.granules + (uint64_t)granule * GRANULE; }

/* NO_GRANULE for an address outside the heap. */
INLINE uint32_t granule_at(Heap heap, uint64_t address) {
    uint64_t index = (address - (uintptr_t)heap.granules) / GRANULE;
    return index < heap.count ? (uint32_t)index : NO_GRANULE;
}

/* The last granule of the block that holds this one. */
INLINE uint32_t last_of_block(Heap heap, uint32_t granule) {
    uint32_t word = granule / BITS, ends = peek(&heap.marks[word].ends) & -bit_of(granule);
    while (!ends && ++word < heap.count / BITS) ends = peek(&heap.marks[word].ends);
    return ends ? word * BITS + (uint32_t)__builtin_ctz(ends) : granule;
}

/* A red zone holds the size that its block was asked for with. */
INLINE uint64_t *size_in_guard(Heap heap, uint32_t guard) { return (uint64_t *)address_of(heap, guard); }

#endif
