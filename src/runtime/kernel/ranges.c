/* For --checked: the memory that a stored pointer may point into. That is every vector, and the constant data of nams,
 * which lie in a vector on a GPU, and in the nam's own program or library on the cpu device. */
#include "kernel.h"

#include "abi/checked.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

typedef LIST(nam_range) RangeList;

static nam_status add_range(RangeList *ranges, nam_range range) {
    TRY(RESERVE(*ranges, 1));
    if (range.size) ranges->at[ranges->count++] = range;
    return NAM_OK;
}

static nam_status add_vectors(RangeList *ranges, const Vector *first) {
    for (const Vector *vector = first; vector; vector = vector->next)
        if (!vector->wrapping || vector->handle.base)
            TRY(add_range(ranges, (nam_range){place_address(vector_place(vector, vector->begin)),
                                              vector->bytes - vector->begin}));
    return NAM_OK;
}

/* Grows `range` from an address to the whole object that holds it. */
static int find_object(struct dl_phdr_info *object, size_t size, void *range) {
    (void)size;
    uint64_t begin = UINT64_MAX, end = 0;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD) continue;
        begin = min(begin, object->dlpi_addr + segment->p_vaddr);
        end = max(end, object->dlpi_addr + segment->p_vaddr + segment->p_memsz);
    }
    nam_range *found = range;
    if (found->address < begin || found->address >= end) return 0;
    *found = (nam_range){begin, end - begin};
    return 1;
}

static nam_status gather(const KernelCache *cache, RangeList *ranges) {
    TRY(add_vectors(ranges, cache->vectors->live));
    TRY(add_vectors(ranges, cache->vectors->deferred));
    for (const Kernel *kernel = cache->loaded; kernel && cache->device->backend->runs_host_code;
         kernel = kernel->next) {
        nam_range object = {(uintptr_t)kernel->entry, 0};
        if (kernel->descriptor->flags & NAM_STORES_CONSTANTS) dl_iterate_phdr(find_object, &object);
        TRY(add_range(ranges, object));
    }
    return NAM_OK;
}

static int by_address(const void *a, const void *b) {
    uint64_t first = ((const nam_range *)a)->address, second = ((const nam_range *)b)->address;
    return (first > second) - (first < second);
}

nam_status list_valid_ranges(const KernelCache *cache, nam_status_block *block) {
    RangeList ranges = {0};
    Place place;
    nam_status status = gather(cache, &ranges);
    size_t bytes = ranges.count * sizeof *ranges.at;
    if (!status) status = batch_allocate(cache->device, 0, bytes, sizeof *ranges.at, &place);
    if (!status && bytes) {
        qsort(ranges.at, ranges.count, sizeof *ranges.at, by_address);
        memcpy(place_host(place), ranges.at, bytes);
        block->ranges = place_address(place);
        block->range_count = (uint32_t)ranges.count;
    }
    free(ranges.at);
    return status;
}
