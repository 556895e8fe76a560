/* A test of tuning is a nam that reads a table, counts into bins and changes its own element. It must do what direct
 * calls do, on spaces that end inside a tile and inside a row of tiles.
 *
 *     READS(copies) { *own = table.ptr[*own % TABLE]; }
 */
#ifndef NAM_TEST_TUNING_READERS_H
#define NAM_TEST_TUNING_READERS_H

#include "../runtime/common.h"

#include <stdatomic.h>
#include <string.h>

enum { TABLE = 1024, BINS = 16, MOST_CELLS = 1400 };

/* An index that is in the table if `number` is below `bound`, and otherwise so far away that a load would fault. */
static inline size_t only_below(uint32_t number, uint32_t bound) {
    return number % TABLE + ((size_t)(number / bound) << 44);
}

static inline void count(nam_slice_atomic(uint32_t) bins, uint32_t number) {
    atomic_fetch_add_explicit(&bins.ptr[number % BINS], number, memory_order_relaxed);
}

typedef void reader(const nam_space *, nam_slice(uint32_t), nam_slice_atomic(uint32_t), uint32_t *);

typedef struct {
    uint32_t table[TABLE], bins[BINS], cells[MOST_CELLS];
} reader_data;

static inline void read_directly(reader *nam, nam_space space, reader_data *data) {
    nam_slice_atomic(uint32_t) bins = {(_Atomic uint32_t *)data->bins, BINS};
    for (size_t i = 0; i < nam_cell_count(&space); i++) {
        nam_space at = nam_cpu_xyz(i % space.size_x, i / space.size_x % space.size_y, i / space.size_x / space.size_y,
                                   space.size_x, space.size_y, space.size_z);
        at = nam_tiled(at, space.tile_size_x, space.tile_size_y, space.tile_size_z);
        nam(&at, (nam_slice(uint32_t)){data->table, TABLE}, bins, &data->cells[i]);
    }
}

static inline void read_on_device(reader *nam, nam_space space, reader_data *data) {
    nam_vec(uint32_t) table = nam_vec_from(test_device, uint32_t, data->table, TABLE);
    nam_vec(uint32_t) bins = nam_vec_new(test_device, uint32_t, BINS);
    nam_vec(uint32_t) cells = nam_vec_from(test_device, uint32_t, data->cells, MOST_CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, nam, space, table.slice, bins.slice_atomic, nam_sub(cells.slice_mut, 0, nam_cell_count(&space)).ptr);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(bins, data->bins));
    assert_ok(nam_read(cells, data->cells));
    nam_vec_free(&table);
    nam_vec_free(&bins);
    nam_vec_free(&cells);
}

static inline void check_reader(reader *nam) {
    const nam_space spaces[] = {nam_tiled(nam_gpu_x(1301), 64), nam_tiled(nam_gpu_xyz(37, 9, 3), 4, 4, 2)};
    rng r = {5};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        reader_data expected = {0};
        for (size_t k = 0; k < TABLE; k++) expected.table[k] = (uint32_t)rng_next(&r);
        for (size_t k = 0; k < MOST_CELLS; k++) expected.cells[k] = (uint32_t)rng_next(&r);
        reader_data got = expected;
        read_directly(nam, spaces[i], &expected);
        read_on_device(nam, spaces[i], &got);
        assert_memory_equal(got.cells, expected.cells, sizeof got.cells);
        assert_memory_equal(got.bins, expected.bins, sizeof got.bins);
    }
}

/* The device takes the coarsened variant however few tiles there are. */
static inline int open_eager_device(void **state) {
    test_device = open_lesser("fusion-thresholds", (nam_options){0});
    return !test_device;
}

#define RUN_READERS(tests) cmocka_run_group_tests(tests, open_eager_device, close_test_device)

#define READER_PARAMETERS const nam_space *s, nam_slice(uint32_t) table, nam_slice_atomic(uint32_t) bins, uint32_t *own
#define READS(name)                                              \
    static NAM void name##_nam(READER_PARAMETERS);               \
    static void name(void **state) { check_reader(name##_nam); } \
    static NAM void name##_nam(READER_PARAMETERS)

#endif
