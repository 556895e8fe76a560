/* A test of forms is a nam that is launched until the tuner has tried every form. Each launch must give the same bits
 * as direct calls, and the forms that the test names must be among those that ran.
 *
 *     WALKS(copies, JAMMED | FIXED, FLAT) { *own = words.ptr[*old % k.n]; }
 */
#ifndef NAM_TEST_FORMS_WALK_H
#define NAM_TEST_FORMS_WALK_H

#include "../runtime/common.h"
#include "../runtime/spy.h"
#include "survey.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TABLE_BYTES = 4096, MOST_CELLS = 2200, MOST_BINS = 4200, MOST_SUMS = 2100, ROW = 3, MOST_SKIPPED = 16 };

#define EAGER "fusion-thresholds,fusion,disk-cache"

typedef struct {
    uint32_t n;
    int32_t back; /* negative */
    uint64_t wide;
    uint8_t small;
    int16_t half;
    float scale;
} knobs;

/* The first four slices are views of one table, and end where it does. `rows` has ROW words for each cell. */
#define PARAMETERS                                                                                       \
    const nam_space *s, nam_slice(uint8_t) bytes, nam_slice(uint16_t) halves, nam_slice(uint32_t) words, \
        nam_slice(uint64_t) longs, nam_slice_atomic(uint32_t) bins, nam_slice_atomic(uint64_t) sums,     \
        nam_slice_mut(uint32_t) rows, knobs k, const uint32_t *old, uint32_t *own

typedef void walker(PARAMETERS);

/* All of it is compared, so a stray store shows. */
typedef struct {
    _Alignas(16) uint64_t sums[MOST_SUMS];
    uint32_t bins[MOST_BINS], rows[ROW * MOST_CELLS], old[MOST_CELLS + MOST_SKIPPED], own[MOST_CELLS + MOST_SKIPPED];
} memory;
NAM_TYPE(memory);

typedef struct {
    uint32_t size[3], tile[3];
    uint32_t skip; /* the elements by which views are misaligned */
    uint32_t bins, sums;
    bool is_in_place; /* `old` is `own` */
    knobs knobs;
} setting;

#define KNOBS {13, -7, 0x100000003, 5, -300, 1.7f}

/* No size is a multiple of a tile, and no count of tiles of a factor of coarsening; except in WHOLE_TILES. */
#define FLAT ((setting){{2077, 1, 1}, .bins = 37, .sums = 5, .knobs = KNOBS})
#define FLAT_ASKEW ((setting){{1301, 1, 1}, .skip = 3, .bins = 4096, .sums = 2048, true, KNOBS})
#define PLANE ((setting){{67, 31, 1}, .bins = 1, .sums = 259, .is_in_place = true, KNOBS})
#define PLANE_ASKEW ((setting){{19, 101, 1}, .skip = 1, .bins = 300, .sums = 1, .knobs = KNOBS})
#define BOX ((setting){{17, 7, 18}, .bins = 257, .sums = 3, .knobs = KNOBS})
#define SMALL_TILES ((setting){{23, 19, 5}, {5, 3, 2}, .bins = 61, .sums = 2, .knobs = KNOBS})
#define WHOLE_TILES ((setting){{61, 30, 1}, {8, 8, 1}, .bins = 7, .sums = 2, .knobs = KNOBS})

/* Handles allow the same arithmetic as the host's pointers. */
#define TAIL(T, table, at) ((nam_slice(T)){(const T *)(table) + (at)->skip, TABLE_BYTES / sizeof(T) - (at)->skip})
#define ARGUMENTS(table, m, at)                                                                                \
    TAIL(uint8_t, table, at), TAIL(uint16_t, table, at), TAIL(uint32_t, table, at), TAIL(uint64_t, table, at), \
        ((nam_slice_atomic(uint32_t)){(_Atomic uint32_t *)(m)->bins + (at)->skip, (at)->bins}),                \
        ((nam_slice_atomic(uint64_t)){(_Atomic uint64_t *)(m)->sums + (at)->skip, (at)->sums}),                \
        ((nam_slice_mut(uint32_t)){(m)->rows, ROW * MOST_CELLS}), (at)->knobs
#define OLD(m, at) (((at)->is_in_place ? (m)->own : (m)->old) + (at)->skip)
#define OWN(m, at) ((m)->own + (at)->skip)

static inline uint32_t mix(uint32_t a, uint32_t b) { return (a ^ b ^ a >> 15) * 2654435761u + 1; }

static inline nam_space with_tile(nam_space space, const setting *at) {
    return at->tile[0] ? nam_tiled(space, at->tile[0], at->tile[1], at->tile[2]) : space;
}

static inline nam_space space_of(const setting *at) {
    return with_tile(nam_gpu_xyz(at->size[0], at->size[1], at->size[2]), at);
}

/* A nam's data on one device. The table is wrapped memory that ends at a page which may not be read. */
typedef struct {
    nam_device *device;
    walker *nam;
    uint8_t *pages, *table;
    nam_vec(uint8_t) wrapped;
    nam_vec(memory) pristine, work;
    memory start, expected, got;
    unsigned launches, traits; /* so far */
    form first;
} bench;

static inline size_t page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static inline bench *open_bench(nam_device *device, walker *nam) {
    bench *b = calloc(1, sizeof *b);
    assert_non_null(b);
    b->device = device, b->nam = nam;
    b->pages = mmap(NULL, 3 * page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(b->pages + page_bytes(), page_bytes(), PROT_READ | PROT_WRITE), 0);
    b->table = b->pages + 2 * page_bytes() - TABLE_BYTES;
    rng r = {11};
    for (size_t i = 0; i < TABLE_BYTES; i++) b->table[i] = (uint8_t)rng_next(&r);
    for (size_t i = 0; i < sizeof b->start; i++) ((uint8_t *)&b->start)[i] = (uint8_t)rng_next(&r);
    b->wrapped = nam_vec_wrap(device, uint8_t, b->table, TABLE_BYTES);
    b->pristine = nam_vec_from(device, memory, &b->start, 1);
    b->work = nam_vec_new(device, memory, 1);
    return b;
}

static inline void close_bench(bench *b) {
    nam_vec_free(&b->wrapped);
    nam_vec_free(&b->pristine);
    nam_vec_free(&b->work);
    munmap(b->pages, 3 * page_bytes());
    free(b);
}

static inline void expect_direct_calls(bench *b, const setting *at) {
    const uint32_t *size = at->size;
    memory *m = &b->expected;
    *m = b->start;
    for (size_t i = 0; i < (size_t)size[0] * size[1] * size[2]; i++) {
        nam_space cell =
            nam_cpu_xyz(i % size[0], i / size[0] % size[1], i / size[0] / size[1], size[0], size[1], size[2]);
        cell = with_tile(cell, at);
        b->nam(&cell, ARGUMENTS(b->table, m, at), OLD(m, at) + i, OWN(m, at) + i);
    }
}

#define DEVICE_ARGUMENTS(b, at) \
    ARGUMENTS((b)->wrapped.slice.ptr, (b)->work.cells, at), OLD((b)->work.cells, at), OWN((b)->work.cells, at)

static inline nam_flow *record(bench *b, const setting *at) {
    nam_flow *flow = nam_flow_begin(b->device);
    nam_copy(flow, b->work, b->pristine);
    nam_run_unchecked(flow, b->nam, space_of(at), DEVICE_ARGUMENTS(b, at));
    return flow;
}

static inline void check_launch(bench *b, const setting *at) {
    assert_ok(nam_read(b->work, &b->got));
    form last = form_behind(b->device, spy.bound);
    if (!b->launches++) b->first = last;
    b->traits |= last.traits | (memcmp(last.tile, b->first.tile, sizeof last.tile) ? RETILED : 0);
    if (!memcmp(&b->got, &b->expected, sizeof b->got)) return;
    size_t offset = 0;
    while (((uint8_t *)&b->got)[offset] == ((uint8_t *)&b->expected)[offset]) offset++;
    fail_msg("launch %u on %u x %u x %u cells, with traits %#x and a tile of %u x %u x %u, differs at byte %zu; "
             "the cells are at %zu",
             b->launches, at->size[0], at->size[1], at->size[2], last.traits, last.tile[0], last.tile[1], last.tile[2],
             offset, offsetof(memory, own));
}

static inline void launch(bench *b, const setting *at) {
    assert_ok(nam_flow_end(record(b, at)));
    check_launch(b, at);
}

/* The tuner has settled once it times nothing for a few launches in a row. */
static inline void launch_until_settled(bench *b, const setting *at) {
    for (int untimed = 0, left = 1000; untimed < 4; left--) {
        long before = spy.timestamps;
        launch(b, at);
        untimed = spy.timestamps == before ? untimed + 1 : 0;
        assert_true(left);
    }
}

static inline void assert_met(const bench *b, unsigned traits) {
    if (can_tune(b->device) && (traits & ~b->traits)) fail_msg("no form had the traits %#x", traits & ~b->traits);
}

/* Direct calls cannot meet at a barrier, so the cpu device stands in for them. NAM_FAST code has only its own plainest
 * form to agree with. */
typedef enum { DIRECT_CALLS, CPU_DEVICE, PLAINEST_FORM } oracle;

static inline void expect(bench *b, const setting *at, oracle by) {
    if (by == DIRECT_CALLS) return expect_direct_calls(b, at);
    nam_device *device =
        open_lesser("tuning,widening,reversal,fusion", (nam_options){.device = by == CPU_DEVICE ? "cpu" : NULL});
    assert_non_null(device);
    bench *other = open_bench(device, b->nam);
    assert_ok(nam_flow_end(record(other, at)));
    assert_ok(nam_read(other->work, &b->expected));
    close_bench(other);
    nam_close(device);
}

static inline void walk(walker *nam, oracle by, unsigned traits, const setting *settings, size_t count) {
    bench *b = open_bench(test_device, nam);
    for (const setting *at = settings; at < settings + count; at++) {
        assert_ok(nam_wait(test_device));
        expect(b, at, by);
        b->launches = 0;
        launch_until_settled(b, at);
    }
    assert_met(b, traits);
    close_bench(b);
}

#define WALKS_AS(mark, by, name, traits, ...)                       \
    static mark void name##_nam(PARAMETERS);                        \
    static void name(void **state) {                                \
        const setting settings[] = {__VA_ARGS__};                   \
        walk(name##_nam, by, traits, settings, COUNT_OF(settings)); \
    }                                                               \
    static mark void name##_nam(PARAMETERS)

#define WALKS(...) WALKS_AS(NAM, DIRECT_CALLS, __VA_ARGS__)
#define WALKS_IN_TILES(...) WALKS_AS(NAM, CPU_DEVICE, __VA_ARGS__)
#define WALKS_FAST(...) WALKS_AS(NAM_FAST, PLAINEST_FORM, __VA_ARGS__)

static inline int open_eager_device(void **state) {
    test_device = open_lesser(EAGER, (nam_options){0});
    return !test_device;
}

#define RUN_WALKS(tests) cmocka_run_group_tests(tests, open_eager_device, close_test_device)

#endif
