/* The device's allocator, compiled for the host: against an exact model, in long soaks, and on several threads. */
#include "device/support/allocator.c" // NOLINT(bugprone-suspicious-include): its cursor is static

#include <harness.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static nam_header header;
static nam_status_block status;
static _Thread_local uint32_t cell;
static uint32_t subgroup_size; /* 1 for a CPU */

const nam_header *__nam_header(void) { return &header; }
uint32_t __nam_cell_id(uint32_t axis) { return axis ? 0 : cell; }
uint32_t __nam_group_id(uint32_t axis) { return 0; }
uint32_t __nam_tile_size(uint32_t axis) { return 1; }
uint32_t __nam_subgroup_size(void) { return subgroup_size; }

/* The cell's own variables start afresh. */
__attribute__((noinline)) static void become_cell(uint32_t index) { cell = index, cursor = 0; }

/* The allocator never touches the blocks, so they need no memory. */
static void make_heap(uint64_t bytes) {
    free(header.heap);
    uint32_t words = (uint32_t)(bytes / GRANULE / BITS);
    status = (nam_status_block){0};
    header = (nam_header){.status = (uintptr_t)&status,
                          .heap_words = words,
                          .heap = calloc(1, nam_heap_bookkeeping_bytes(words)),
                          .heap_granules = (char *)0x10000100};
    become_cell(0);
}

static uint64_t log_uniform(rng *r, uint64_t least_bytes, uint64_t most_bytes) {
    return (uint64_t)((double)least_bytes * pow((double)most_bytes / (double)least_bytes, rng_unit(r)));
}

typedef struct {
    char *address;
    uint64_t bytes;
} Block;

enum { MODEL_GRANULES = 1 << 14 };

static bool model[MODEL_GRANULES];

static bool model_has_room(uint32_t count, uint64_t align) {
    for (uint32_t at = 0, run = 0; at < MODEL_GRANULES; at++) {
        run = model[at] ? 0 : run + (run || (uintptr_t)address_of(the_heap(), at) % align == 0);
        if (run == count) return true;
    }
    return false;
}

static void model_set(Block block, bool is_taken) {
    uint32_t first = granule_at(the_heap(), (uintptr_t)block.address);
    assert_in_range(first, 0, MODEL_GRANULES - granules_for(block.bytes));
    for (uint32_t at = first; at < first + granules_for(block.bytes); at++) {
        assert_true(model[at] != is_taken);
        model[at] = is_taken;
    }
}

/* Blocks never overlap, and NULL means that no run is long enough. The heap is full for much of the time. */
static void agrees_with_a_model(void **state) {
    make_heap(MODEL_GRANULES * GRANULE);
    static Block blocks[600];
    memset(blocks, 0, sizeof blocks), memset(model, 0, sizeof model);
    rng r = {1};
    uint32_t failures = 0;
    for (uint32_t step = 0; step < 60000; step++) {
        Block *block = &blocks[rng_below(&r, COUNT_OF(blocks))];
        uint64_t bytes = log_uniform(&r, 1, 40000) - 1, align = rng_below(&r, 8) ? GRANULE : 1u << rng_below(&r, 13);
        if (!rng_below(&r, 4)) become_cell(step);
        if (block->address) {
            assert_int_equal(__nam_block_size((uintptr_t)block->address), granules_for(block->bytes) * GRANULE);
            model_set(*block, false);
        }
        if (!block->address) {
            *block = (Block){__nam_allocate(bytes, align), bytes};
            assert_int_equal((uintptr_t)block->address % align, 0);
            assert_int_equal(block->address != NULL, model_has_room(granules_for(bytes), align));
            failures += !block->address;
        } else if (rng_below(&r, 2)) {
            uint64_t had = granules_for(block->bytes) * GRANULE, wants = granules_for(bytes) * GRANULE;
            if (__nam_resize((uintptr_t)block->address, had, bytes)) block->bytes = bytes;
            if (wants <= had) assert_int_equal(block->bytes, bytes);
            if (wants < had) __nam_release((uintptr_t)block->address + wants);
        } else {
            __nam_release((uintptr_t)block->address);
            block->address = NULL;
        }
        if (block->address) model_set(*block, true);
    }
    assert_true(failures > 500);
    assert_int_equal(status.failed_allocations, failures);
    for (uint32_t at = 0; at < MODEL_GRANULES; at++) assert_int_equal(is_used(the_heap(), at), model[at]);
}

static void remembers_an_aligned_refusal_until_a_free(void **state) {
    make_heap(1 << 20);
    char *all = __nam_allocate(1 << 20, GRANULE);
    assert_null(__nam_allocate(1024, 64));
    assert_true(was_refused(the_heap(), (Request){.count = 1024 / GRANULE, .align = 64 / GRANULE}));
    __nam_release((uintptr_t)all);
    assert_false(was_refused(the_heap(), (Request){.count = 1024 / GRANULE, .align = 64 / GRANULE}));
}

enum { SOAK_HEAP = 16 << 20 };

typedef struct {
    Block at[SOAK_HEAP / GRANULE];
    size_t count;
    uint64_t bytes;
} Live;

/* Frees blocks at random to keep the heap at most half full, and allocates `turnover` times its size. */
static void churn(Live *live, rng *r, uint64_t least_bytes, uint64_t most_bytes, double turnover) {
    for (uint64_t total = 0; (double)total < turnover * SOAK_HEAP;) {
        uint64_t bytes = log_uniform(r, least_bytes, most_bytes);
        while (live->bytes + bytes > SOAK_HEAP / 2) {
            Block *block = &live->at[rng_below(r, live->count)];
            __nam_release((uintptr_t)block->address);
            live->bytes -= block->bytes;
            *block = live->at[--live->count];
        }
        if (rng_below(r, 2)) become_cell(cell + 1);
        Block block = {__nam_allocate(bytes, GRANULE), bytes};
        if (!block.address)
            fail_msg("%zu bytes found no room among blocks of %zu to %zu, after %.2f turns", (size_t)bytes,
                     (size_t)least_bytes, (size_t)most_bytes, (double)total / SOAK_HEAP);
        live->at[live->count++] = block;
        live->bytes += bytes;
        total += bytes;
    }
}

static void does_not_fragment_while_half_empty(void **state) {
    static const struct {
        uint64_t least_bytes, most_bytes;
        double turnover;
    } mixes[] = {{16, 256, 3},       {16, 4096, 10},          {16, 65536, 100},
                 {16, 1 << 18, 300}, {1 << 12, 1 << 19, 300}, {272, 272, 5}};
    static Live live;
    rng r = {2};
    for (size_t i = 0; i < COUNT_OF(mixes); i++) {
        make_heap(SOAK_HEAP);
        live.count = live.bytes = 0;
        churn(&live, &r, mixes[i].least_bytes, mixes[i].most_bytes, mixes[i].turnover);
    }
}

static void fills_to_the_last_granule_and_recovers(void **state) {
    enum { HEAP = 1 << 20 };
    static char *blocks[HEAP / GRANULE];
    for (uint64_t bytes = GRANULE; bytes <= HEAP; bytes *= 4) {
        make_heap(HEAP);
        uint32_t count = 0;
        for (char *block; (block = __nam_allocate(bytes, GRANULE)); become_cell(count)) blocks[count++] = block;
        assert_int_equal(count, HEAP / bytes);
        while (count) __nam_release((uintptr_t)blocks[--count]);
        assert_non_null(__nam_allocate(HEAP, GRANULE));
    }
}

enum { THREADS = 4, SHARED_HEAP = 1 << 16 };

static uint8_t owners[SHARED_HEAP / GRANULE];

static bool hand_over(Block block, uint8_t from, uint8_t to) {
    uint8_t *owner = &owners[granule_at(the_heap(), (uintptr_t)block.address)];
    bool was_owned = true;
    for (uint32_t i = 0; i < granules_for(block.bytes); i++)
        was_owned &= __atomic_exchange_n(&owner[i], to, __ATOMIC_RELAXED) == from;
    return was_owned;
}

/* Returns NULL if no block was ever another thread's too. */
static void *contend(void *number) {
    uint8_t self = (uint8_t)(uintptr_t)number;
    Block blocks[32] = {0};
    rng r = {self};
    bool is_sound = true;
    for (uint32_t step = 0; step < 200000; step++) {
        Block *block = &blocks[step % COUNT_OF(blocks)];
        if (block->address) is_sound &= hand_over(*block, self, 0);
        __nam_release((uintptr_t)block->address);
        become_cell(step);
        block->bytes = log_uniform(&r, 1, 2048);
        block->address = step + COUNT_OF(blocks) < 200000 ? __nam_allocate(block->bytes, GRANULE) : NULL;
        if (block->address) is_sound &= hand_over(*block, 0, self);
    }
    return is_sound ? NULL : number;
}

static void threads_never_share_a_block(void **state) {
    make_heap(SHARED_HEAP);
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, contend, (void *)(i + 1)), 0);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_null(result);
    }
    assert_non_null(__nam_allocate(SHARED_HEAP, GRANULE));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_a_model), cmocka_unit_test(remembers_an_aligned_refusal_until_a_free),
        cmocka_unit_test(does_not_fragment_while_half_empty), cmocka_unit_test(fills_to_the_last_granule_and_recovers),
        cmocka_unit_test(threads_never_share_a_block)};
    int failures = 0;
    for (subgroup_size = 1; subgroup_size <= 32; subgroup_size *= 32)
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    return failures;
}
