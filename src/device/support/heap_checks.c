/* What code built with --checked calls to check its use of the heap. Such code allocates one more granule for each
 * block, a red zone, which no access may touch. */
#include "abi/checked.h"
#include "device/support/heap.h"

/* Other cells may have stray pointers into a block, so its size is written before they can see that it is guarded. */
void __nam_guard_block(uint64_t address, uint64_t bytes) {
    Heap heap = the_heap();
    if (!address) return;
    uint32_t guard = granule_at(heap, address + bytes + GRANULE - 1);
    *size_in_guard(heap, guard) = bytes;
    __atomic_fetch_or(&heap.marks[guard / BITS].guards, bit_of(guard), __ATOMIC_RELEASE);
}

uint64_t __nam_check_heap_access(uint64_t address, uint64_t bytes) {
    Heap heap = the_heap();
    uint32_t first = granule_at(heap, address), last = granule_at(heap, address + bytes - 1);
    if (first == NO_GRANULE || !bytes) return 0;
    if (!is_used(heap, first)) return NAM_IS_FREED;
    if (last == NO_GRANULE || last < first) return NAM_IS_PAST_BLOCK;
    for (uint32_t word = first / BITS; word <= last / BITS; word++)
        if ((peek(&heap.marks[word].guards) | ~peek(&heap.state->used[word])) & bits_in(word, first, last))
            return NAM_IS_PAST_BLOCK;
    if (last + 1 == heap.count || !is_guard(heap, last + 1)) return 0;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    uint64_t in_last_granule = *size_in_guard(heap, last + 1) % GRANULE;
    return in_last_granule && (address + bytes - 1) % GRANULE >= in_last_granule ? NAM_IS_PAST_BLOCK : 0;
}

uint64_t __nam_check_block(uint64_t address) {
    Heap heap = the_heap();
    uint32_t first = granule_at(heap, address);
    if (first == NO_GRANULE || address % GRANULE) return NAM_IS_NO_BLOCK;
    if (!is_used(heap, first)) return NAM_IS_FREED_AGAIN;
    uint32_t last = last_of_block(heap, first);
    bool is_inside = is_guard(heap, last) && (*size_in_guard(heap, last) + GRANULE - 1) / GRANULE != last - first;
    return is_inside ? NAM_IS_NO_BLOCK : 0;
}
