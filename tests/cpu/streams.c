/* Cells that walk rows of many windows, through stream buffers. The rows fill their slice, and an unreadable page lies
 * at one end of it, so a window that is read too far ahead is a crash. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CELLS = 53, LONGEST = 700, PAGE = 1 << 16, ROOM = 5 * PAGE };
_Static_assert((size_t)CELLS *LONGEST * sizeof(uint64_t) <= ROOM, "the rows fit");

typedef void Walk(nam_flow *flow, void *rows, int length, uint64_t *hashes); /* calls directly if there is no flow */

#define WALK(name, T)                                                                                        \
    static inline uint64_t name##_row(T *row, int length, size_t x);                                         \
    static NAM void name##_nam(const nam_space *s, nam_slice_mut(T) rows, int length, uint64_t *hash) {      \
        *hash = name##_row(rows.ptr + s->x * (size_t)length, length, s->x);                                  \
    }                                                                                                        \
    static void name##_walk(nam_flow *flow, void *rows, int length, uint64_t *hashes) {                      \
        nam_slice_mut(T) all = {rows, CELLS * (size_t)length};                                               \
        if (flow) nam_run_unchecked(flow, name##_nam, nam_gpu_x(CELLS), all, length, hashes);                \
        for (size_t x = 0; !flow && x < CELLS; x++) hashes[x] = name##_row(all.ptr + x * length, length, x); \
    }                                                                                                        \
    static void name(void **state) { check_walks(name##_walk, sizeof(T)); }                                  \
    static inline uint64_t name##_row(T *row, int length, size_t x)

static void check_walk(Walk *walk, uint8_t *rows, size_t bytes, int length) {
    static _Alignas(8) uint8_t wanted[ROOM];
    uint64_t wanted_hashes[CELLS], got[CELLS];
    rng r = {(uint64_t)length};
    for (size_t i = 0; i < bytes; i++) rows[i] = wanted[i] = (uint8_t)rng_next(&r);
    walk(NULL, wanted, length, wanted_hashes);

    nam_vec(uint8_t) wrapped = nam_vec_wrap(test_device, uint8_t, rows, bytes);
    nam_vec(uint64_t) hashes = nam_vec_new(test_device, uint64_t, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    walk(flow, rows, length, hashes.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(hashes, got));
    assert_ok(nam_wait(test_device));
    assert_memory_equal(got, wanted_hashes, sizeof got);
    assert_memory_equal(rows, wanted, bytes);
    nam_vec_free(&hashes);
    nam_vec_free(&wrapped);
}

static void check_walks(Walk *walk, size_t size) {
    static const int lengths[] = {1, 15, 16, 17, 63, 64, 65, 127, 128, 129, 143, 256, 300, LONGEST};
    uint8_t *pages = mmap(NULL, ROOM + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + PAGE, ROOM, PROT_READ | PROT_WRITE), 0);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        size_t bytes = CELLS * (size_t)lengths[i] * size;
        check_walk(walk, pages + PAGE, bytes, lengths[i]);
        check_walk(walk, pages + PAGE + ROOM - bytes, bytes, lengths[i]);
    }
    munmap(pages, ROOM + 2 * PAGE);
}

WALK(forwards, uint32_t) {
    uint32_t h = 0;
    for (int j = 0; j < length; j++) h = h * 3 + row[j];
    return h;
}

WALK(backwards, uint64_t) {
    uint64_t h = 0;
    for (int j = length; j-- > 0;) h = h * 3 + row[j];
    return h;
}

WALK(by_neighbours, uint16_t) {
    uint32_t h = 0;
    for (int j = 0; j + 2 < length; j += 3) h = (h * 3 + row[j]) * 5 + row[j + 2];
    return h;
}

WALK(in_place, uint32_t) {
    uint32_t h = 0;
    for (int j = 0; j < length; j++) row[j] = h = h * 3 + row[j];
    return h;
}

WALK(backwards_in_place, uint8_t) {
    uint32_t h = 0;
    for (int j = length; j-- > 0;) row[j] = (uint8_t)((h = h * 3 + row[j]) >> 4);
    return h;
}

/* A lane that has left must not go on reading. */
WALK(to_different_ends, uint32_t) {
    uint32_t h = 0;
    const uint32_t *rest = row + length * (int)(x % 5) / 5;
    for (const uint32_t *at = rest; at < row + length; at++) h = h * 3 + *at;
    return h;
}

/* Only the lanes with an even channel make the first load, so LLVM may take its index for `channel | 1`. */
WALK(after_a_conditional_load, uint32_t) {
    const struct {
        uint32_t at[4];
    } *pixels = (const void *)row;
    volatile size_t hidden = x % 4;
    size_t channel = hidden, from = (size_t)length % 5;
    uint32_t h = 0;
    for (size_t j = 0; j < (size_t)length / 4; j++) {
        if (j >= from) {
            h *= 3;
            if (channel % 2 == 0) h ^= pixels[j].at[channel + 1];
        }
        h += pixels[j].at[channel];
    }
    return h;
}

WALK(through_a_local_array, uint32_t) {
    uint32_t local[100], *next = local + 1;
    int count = length < 100 ? length : 100;
    local[0] = row[0];
    for (int j = 1; j < count; j++) *next++ = local[j / 2] * 3 + (uint32_t)j;
    return local[count - 1];
}

static NAM void add_previous(const nam_space *s, int width, const int (*in)[width], int (*out)[width]) {
    for (int j = 1; j < width; j++) (*out)[j] = (*in)[j - 1] + (*in)[j];
}

static void two_rows_may_be_one(void **state) {
    enum { WIDTH = 100 };
    static int sums[CELLS * WIDTH];
    nam_vec(int) rows = nam_vec_new(test_device, int, COUNT_OF(sums));
    nam_flow *flow = nam_flow_begin(test_device);
    nam_fill(flow, rows.slice_mut, 1);
    nam_run(flow, add_previous, nam_gpu_x(CELLS), WIDTH, (void *)rows.ptr, (void *)rows.ptr);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(rows, sums));
    for (size_t i = 0; i < COUNT_OF(sums); i++) assert_int_equal(sums[i], i % WIDTH + 1);
}

enum { TILE = 80, ROW = 40, SHARED = 1500 };

static uint32_t mix_rows(const uint32_t *row, size_t length, nam_slice(uint32_t) shared, size_t first, size_t step) {
    uint32_t h = 0;
    for (size_t j = 0; j < length; j++) {
        uint32_t own = row[j];
        for (size_t i = first; i < shared.len; i += step) h += own ^ shared.ptr[i];
    }
    return h;
}

static NAM void walk_and_stride(const nam_space *s, nam_slice(uint32_t) rows, size_t length, nam_slice(uint32_t) shared,
                                uint32_t *hash) {
    uint32_t h = mix_rows(rows.ptr + s->x * length, length, shared, s->cell_x, s->tile_size_x);
    nam_sync(s);
    *hash = h;
}

/* The inner loop yields to the tile's other gangs, in the middle of what would be a window of the outer. */
static void rows_outlast_yields(void **state) {
    static uint32_t numbers[TILE * ROW], got[TILE];
    rng r = {3};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) numbers[i] = (uint32_t)rng_next(&r);
    nam_vec(uint32_t) rows = nam_vec_from(test_device, uint32_t, numbers, COUNT_OF(numbers));
    nam_vec(uint32_t) hashes = nam_vec_new(test_device, uint32_t, TILE);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, walk_and_stride, nam_tiled(nam_gpu_x(TILE), TILE), rows.slice, (size_t)ROW,
            nam_sub(rows.slice, 0, SHARED), hashes.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(hashes, got));
    for (size_t x = 0; x < TILE; x++)
        assert_int_equal(got[x], mix_rows(numbers + x * ROW, ROW, (nam_slice(uint32_t)){numbers, SHARED}, x, TILE));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forwards),
        cmocka_unit_test(backwards),
        cmocka_unit_test(by_neighbours),
        cmocka_unit_test(in_place),
        cmocka_unit_test(backwards_in_place),
        cmocka_unit_test(to_different_ends),
        cmocka_unit_test(after_a_conditional_load),
        cmocka_unit_test(through_a_local_array),
        cmocka_unit_test(two_rows_may_be_one),
        cmocka_unit_test(rows_outlast_yields),
    };
    return RUN_DEVICE_TESTS(tests);
}
