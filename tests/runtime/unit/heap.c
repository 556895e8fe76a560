/* The suballocator, over a back end that only keeps count. */
#include "runtime/device/heap.h"
#include "harness.h"

static uint64_t next_address, held, budget, allocations;

static nam_status allocate(void *state, MemoryKind kind, uint64_t size, Memory *memory) {
    if (size > budget - held) return NAM_ERROR_OUT_OF_MEMORY;
    *memory = (Memory){.address = next_address, .size = size};
    next_address += size + MEMORY_ALIGN;
    held += size;
    allocations++;
    return NAM_OK;
}

static void release(void *state, const Memory *memory) { held -= memory->size; }

static const Backend counter = {.allocate = allocate, .release = release};

static Heap new_heap(uint64_t bytes) {
    budget = bytes;
    allocations = 0;
    return (Heap){.backend = &counter};
}

static void assert_all_comes_back(Heap *heap) {
    assert_true(held <= 256 * MIB);
    heap_trim(heap);
    assert_int_equal(held, 0);
    assert_int_equal(heap->held_bytes, 0);
}

static void ranges_never_overlap(void **state) {
    enum { LIVE = 200 };
    Heap heap = new_heap(UINT64_MAX);
    Range *live[LIVE] = {0};
    rng r = {1};
    for (int round = 0; round < 20000; round++) {
        Range **slot = &live[rng_below(&r, LIVE)];
        heap_free(*slot);
        uint64_t size = rng_below(&r, UINT64_C(1) << rng_below(&r, 29));
        assert_int_equal(heap_allocate(&heap, size, slot), NAM_OK);
        const Range *made = *slot;
        uint64_t address = place_address(made->place);
        assert_true(made->size >= size && made->size <= size + MEMORY_ALIGN && address % MEMORY_ALIGN == 0);
        assert_true(made->place.offset + made->size <= made->place.memory->size);
        for (int i = 0; i < LIVE; i++)
            if (live[i] && live[i] != made && address < place_address(live[i]->place) + live[i]->size)
                assert_true(address + made->size <= place_address(live[i]->place));
    }
    for (int i = 0; i < LIVE; i++) heap_free(live[i]);
    assert_all_comes_back(&heap);
}

static void small_ranges_share_few_blocks(void **state) {
    enum { COUNT = 100000 };
    static Range *ranges[COUNT];
    Heap heap = new_heap(UINT64_MAX);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < COUNT; i++) assert_int_equal(heap_allocate(&heap, 1000, &ranges[i]), NAM_OK);
        assert_true(allocations <= 6 && held <= 128 * MIB);
        for (int i = 0; i < COUNT; i++) heap_free(ranges[i * 7 % COUNT]);
    }
    assert_all_comes_back(&heap);
}

static void the_last_bytes_can_be_had(void **state) {
    Heap heap = new_heap(MIB);
    Range *first, *second;
    assert_int_equal(heap_allocate(&heap, MIB - 256, &first), NAM_OK);
    assert_int_equal(heap_allocate(&heap, 257, &second), NAM_ERROR_OUT_OF_MEMORY);
    assert_int_equal(heap_allocate(&heap, 256, &second), NAM_OK);
    heap_free(first);
    heap_free(second);
    assert_all_comes_back(&heap);
}

static void blocks_stay_few_when_memory_is_short(void **state) {
    enum { COUNT = 7 * MIB / 256 };
    static Range *ranges[COUNT];
    Heap heap = new_heap(7 * MIB);
    for (int i = 0; i < COUNT; i++) assert_int_equal(heap_allocate(&heap, 256, &ranges[i]), NAM_OK);
    assert_true(allocations < 20);
    for (int i = 0; i < COUNT; i++) heap_free(ranges[i]);
    assert_all_comes_back(&heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_never_overlap), cmocka_unit_test(small_ranges_share_few_blocks),
        cmocka_unit_test(the_last_bytes_can_be_had), cmocka_unit_test(blocks_stay_few_when_memory_is_short)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
