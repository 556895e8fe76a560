/* Compares a nam with direct calls, over rows of many widths and with numbers that put edges inside them. */
#ifndef NAM_TEST_ROWS_H
#define NAM_TEST_ROWS_H

#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 3, LONGEST_ROW = 700, LARGEST_RECORD = 128, ROW_BYTES = (ROWS * LONGEST_ROW + 64) * LARGEST_RECORD };

typedef struct {
    size_t width;
    uint64_t base;
    uint32_t n;
    nam_slice(uint8_t) read;
    nam_slice_mut(uint8_t) written;
    void *own;
} Rows;

typedef void RowLauncher(nam_flow *flow, Rows rows); /* calls directly if there is no flow */

/* The body has a slice to read, one to write and an element of its own. */
#define ROW_NAM(name, Own)                                                                                            \
    static NAM void name##_nam(const nam_space *s, nam_slice(uint8_t) read, nam_slice_mut(uint8_t) written, Own *own, \
                               uint64_t base, uint32_t n);                                                            \
    static void name##_launch(nam_flow *flow, Rows r) {                                                               \
        if (flow)                                                                                                     \
            nam_run_unchecked(flow, name##_nam, nam_gpu_xy(r.width, ROWS), r.read, r.written, (Own *)r.own, r.base,   \
                              r.n);                                                                                   \
        for (size_t i = 0; !flow && i < r.width * ROWS; i++) {                                                        \
            nam_space at = nam_cpu_xy(i % r.width, i / r.width, r.width, ROWS);                                       \
            name##_nam(&at, r.read, r.written, (Own *)r.own + i, r.base, r.n);                                        \
        }                                                                                                             \
    }                                                                                                                 \
    static void name(void **state) { check_rows(name##_launch, sizeof(Own)); }                                        \
    static NAM void name##_nam(const nam_space *s, nam_slice(uint8_t) read, nam_slice_mut(uint8_t) written, Own *own, \
                               uint64_t base, uint32_t n)

static inline void check_bytes(nam_vec(uint8_t) vector, const uint8_t *wanted, Rows rows) {
    static uint8_t got[ROW_BYTES];
    assert_ok(nam_read(vector, got));
    if (memcmp(got, wanted, ROW_BYTES) != 0)
        fail_msg("rows of %zu differ, with base %llu and n %u", rows.width, (unsigned long long)rows.base, rows.n);
    nam_vec_free(&vector);
}

/* The elements start at different places in a cache line. */
static inline void check_rows(RowLauncher *launch, size_t own_size) {
    static const uint64_t bases[] = {0, 21, INT32_MAX - 150, UINT32_MAX - 90, INT64_MAX - 200, UINT64_MAX - 70, 300};
    static const size_t widths[] = {1, 17, 64, 100, 333, LONGEST_ROW};
    static const uint32_t numbers[] = {1, 7, 40, 130, 300};
    static _Alignas(8) uint8_t bytes[ROW_BYTES], written[ROW_BYTES], own[ROW_BYTES];
    rng r = {5};
    for (size_t i = 0; i < ROW_BYTES; i++) bytes[i] = (uint8_t)rng_next(&r);
    nam_vec(uint8_t) read = nam_vec_from(test_device, uint8_t, bytes, ROW_BYTES);
    for (size_t trial = 0; trial < COUNT_OF(bases) * COUNT_OF(widths); trial++) {
        Rows rows = {widths[trial % COUNT_OF(widths)],
                     bases[trial % COUNT_OF(bases)],
                     numbers[trial % COUNT_OF(numbers)],
                     {bytes, ROW_BYTES},
                     {memcpy(written, bytes, ROW_BYTES), ROW_BYTES},
                     (uint8_t *)memcpy(own, bytes, ROW_BYTES) + trial % 4 * own_size};
        launch(NULL, rows);
        nam_vec(uint8_t) to = nam_vec_from(test_device, uint8_t, bytes, ROW_BYTES);
        nam_vec(uint8_t) cells = nam_vec_from(test_device, uint8_t, bytes, ROW_BYTES);
        nam_flow *flow = nam_flow_begin(test_device);
        launch(flow,
               (Rows){rows.width, rows.base, rows.n, read.slice, to.slice_mut, cells.cells + trial % 4 * own_size});
        assert_ok(nam_flow_end(flow));
        check_bytes(to, written, rows);
        check_bytes(cells, own, rows);
    }
    nam_vec_free(&read);
}

#endif
