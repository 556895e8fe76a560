/* A segregated-fit allocator: free ranges lie in bins by size, four bins to each power of two, and merge with their
 * neighbours. All bookkeeping is in host memory, since the host may be unable to touch the managed memory. */
#include "heap.h"

#include <stdlib.h>

#define FIRST_BLOCK_BYTES (4 * MIB)
#define LAST_BLOCK_BYTES (256 * MIB)
#define SPARE_BYTES (256 * MIB)

enum { TRIES_IN_OWN_BIN = 8 };

static unsigned bin_of(uint64_t size) {
    unsigned power = 63 - (unsigned)__builtin_clzll(size);
    return 4 * power + (unsigned)(size >> (power - 2) & 3);
}

static bool is_whole_block(const Range *range) { return !range->below && !range->above; }

static void enter_bin(Range *range) {
    Heap *heap = range->heap;
    unsigned bin = bin_of(range->size);
    range->is_free = true;
    range->previous = NULL;
    range->next = heap->bins[bin];
    if (range->next) range->next->previous = range;
    heap->bins[bin] = range;
    heap->filled_bins[bin / 64] |= UINT64_C(1) << bin % 64;
    if (is_whole_block(range)) heap->spare_bytes += range->size;
}

static void leave_bin(Range *range) {
    Heap *heap = range->heap;
    unsigned bin = bin_of(range->size);
    *(range->previous ? &range->previous->next : &heap->bins[bin]) = range->next;
    if (range->next) range->next->previous = range->previous;
    if (!heap->bins[bin]) heap->filled_bins[bin / 64] &= ~(UINT64_C(1) << bin % 64);
    if (is_whole_block(range)) heap->spare_bytes -= range->size;
    range->is_free = false;
    range->next = NULL;
}

/* Only some ranges in the size's own bin are large enough, but all in the higher bins are. */
static Range *find_free(const Heap *heap, uint64_t size) {
    unsigned bin = bin_of(size);
    Range *range = heap->bins[bin];
    for (int tries = 0; range && tries < TRIES_IN_OWN_BIN; tries++, range = range->next)
        if (range->size >= size) return range;
    for (bin++; bin < HEAP_BINS; bin = (bin | 63) + 1) {
        uint64_t filled = heap->filled_bins[bin / 64] >> bin % 64;
        if (filled) return heap->bins[bin + (unsigned)__builtin_ctzll(filled)];
    }
    return NULL;
}

/* Blocks grow with the heap, and a large request gets a block of its own size. When memory is short, the size is halved
 * step by step, because a device allows only so many allocations. */
static nam_status allocate_block(Heap *heap, uint64_t size, Memory *memory) {
    uint64_t usual = min(max(heap->held_bytes, FIRST_BLOCK_BYTES), LAST_BLOCK_BYTES);
    for (; size <= usual / 4; usual = align_up(usual / 2, MEMORY_ALIGN)) {
        nam_status status = heap->backend->allocate(heap->state, heap->kind, usual, memory);
        if (status != NAM_ERROR_OUT_OF_MEMORY) return status;
    }
    return heap->backend->allocate(heap->state, heap->kind, size, memory);
}

static nam_status add_block(Heap *heap, uint64_t size, Range **whole) {
    Memory *memory = malloc(sizeof *memory);
    Range *range = malloc(sizeof *range);
    nam_status status = memory && range ? allocate_block(heap, size, memory) : no_host_memory();
    if (status) {
        free(memory);
        free(range);
        return status;
    }
    *range = (Range){.place = {memory, 0}, .size = memory->size, .heap = heap};
    heap->held_bytes += range->size;
    *whole = range;
    return NAM_OK;
}

static void remove_block(Range *whole) {
    Heap *heap = whole->heap;
    heap->held_bytes -= whole->size;
    heap->backend->release(heap->state, whole->place.memory);
    free((void *)whole->place.memory);
    free(whole);
}

static nam_status split(Range *range, uint64_t size) {
    Range *rest = malloc(sizeof *rest);
    if (!rest) return no_host_memory();
    *rest = (Range){place_after(range->place, size), range->size - size, range->heap, .below = range,
                    .above = range->above};
    if (rest->above) rest->above->below = rest;
    range->above = rest;
    range->size = size;
    enter_bin(rest);
    return NAM_OK;
}

nam_status heap_allocate(Heap *heap, uint64_t size, Range **range) {
    size = align_up(max(size, 1), MEMORY_ALIGN);
    Range *found = find_free(heap, size);
    if (found)
        leave_bin(found);
    else
        TRY(add_block(heap, size, &found));
    nam_status status = found->size > size ? split(found, size) : NAM_OK;
    if (status)
        heap_free(found);
    else
        *range = found;
    return status;
}

static void absorb_above(Range *range) {
    Range *above = range->above;
    range->size += above->size;
    range->above = above->above;
    if (range->above) range->above->below = range;
    free(above);
}

void heap_free(Range *range) {
    if (!range) return;
    if (range->above && range->above->is_free) {
        leave_bin(range->above);
        absorb_above(range);
    }
    if (range->below && range->below->is_free) {
        range = range->below;
        leave_bin(range);
        absorb_above(range);
    }
    if (is_whole_block(range) && range->heap->spare_bytes + range->size > SPARE_BYTES)
        remove_block(range);
    else
        enter_bin(range);
}

void heap_trim(Heap *heap) {
    for (unsigned bin = 0; bin < HEAP_BINS && heap->spare_bytes; bin++) {
        for (Range *range = heap->bins[bin], *next; range; range = next) {
            next = range->next;
            if (!is_whole_block(range)) continue;
            leave_bin(range);
            remove_block(range);
        }
    }
}
