/* The heap from which cells allocate, laid out as abi/heap.h says. It is a vector whose address was taken, so work that
 * uses it is ordered as any other with indirect accesses. */
#include "vector.h"

static uint32_t words_of(const Device *device) {
    return (uint32_t)divide_up(device->heap_bytes, (uint64_t)NAM_GRANULE_BYTES * NAM_GRANULES_IN_WORD);
}

static uint64_t bookkeeping_bytes(const Device *device) {
    return align_up(nam_heap_bookkeeping_bytes(words_of(device)), MEMORY_ALIGN);
}

nam_status cell_heap_reserve(VectorPool *pool) {
    if (pool->cell_heap) return NAM_OK;
    const Device *device = pool->device;
    uint64_t bytes = bookkeeping_bytes(device) + (uint64_t)words_of(device) * NAM_GRANULES_IN_WORD * NAM_GRANULE_BYTES;
    Vector *heap;
    nam_status status = vector_create(pool, bytes, bytes, &heap);
    if (status == NAM_ERROR_OUT_OF_MEMORY)
        return failure(status,
                       "there is no room on %s for a heap of %" PRIu64 " bytes, from which nams allocate" HELP
                       "lower nam_options.heap_bytes, or free some vectors",
                       device->adapter.name, device->heap_bytes);
    TRY(status);
    status = transfer_zero(heap, 0, bookkeeping_bytes(device));
    if (status || pool->cell_heap) { /* another thread may have made one meanwhile */
        vector_release(heap);
        return status;
    }
    heap->addressed = true;
    pool->cell_heap = heap;
    return NAM_OK;
}

void cell_heap_describe(const VectorPool *pool, nam_header *header) {
    uintptr_t start = place_address(vector_place(pool->cell_heap, 0));
    header->heap_words = words_of(pool->device);
    header->heap = (nam_heap *)start;
    header->heap_granules = (char *)(start + bookkeeping_bytes(pool->device));
}
