/* NAM_PER_TILE parameters: one element for each tile, which only its leader changes. */
#include "runtime/common.h"

typedef struct {
    uint8_t cells[3];
} trio;
NAM_TYPE(trio);

static NAM void add_up(const nam_space *s, const uint32_t *cell, NAM_PER_TILE uint32_t *total) {
    *total += nam_tile_reduce(s, NAM_SUM, *cell);
}

static NAM void sign(const nam_space *s, NAM_PER_TILE trio *out) {
    out->cells[0] = (uint8_t)nam_cell_index(s);
    out->cells[2] = (uint8_t)nam_tile_index(s);
}

static NAM void spread(const nam_space *s, NAM_PER_TILE const uint32_t *shared, uint32_t *cell) { *cell = *shared; }

static void totals_are_written_and_read_back(void **state) {
    uint32_t ones[100], got[100];
    for (int i = 0; i < 100; i++) ones[i] = 1;
    nam_vec(uint32_t) cells = nam_vec_from(test_device, uint32_t, ones, 100);
    nam_vec(uint32_t) totals = nam_vec_from(test_device, uint32_t, ones, 5);
    nam_space space = nam_tiled(nam_gpu_x(100), 32);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, add_up, space, cells.cells, totals.cells);
                       nam_run(flow, spread, space, totals.cells, cells.cells)));
    assert_ok(nam_read(totals, got));
    assert_memory_equal(got, ((uint32_t[]){33, 33, 33, 5, 1}), 5 * sizeof *got);
    assert_ok(nam_read(cells, got));
    for (int i = 0; i < 100; i++) assert_int_equal(got[i], i < 96 ? 33 : 5);
}

static void only_the_leader_writes(void **state) {
    trio got[6];
    memset(got, 9, sizeof got);
    nam_vec(trio) v = nam_vec_from(test_device, trio, got, 6);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, sign, nam_tiled(nam_gpu_xy(9, 5), 4, 4), v.cells)));
    assert_ok(nam_read(v, got));
    for (uint8_t i = 0; i < 6; i++) assert_memory_equal(&got[i], (&(trio){{0, 9, i}}), sizeof *got);
}

static void launches_are_checked(void **state) {
    nam_vec(uint32_t) cells = nam_vec_new(test_device, uint32_t, 100), few = nam_vec_new(test_device, uint32_t, 3);
    nam_space space = nam_tiled(nam_gpu_x(100), 32);
    assert_refused(1008, "has 4 tiles", nam_run(flow, add_up, space, cells.cells, few.cells));
    assert_refused(1007, "overlap", nam_run(flow, add_up, space, cells.cells, cells.cells));
    assert_refused(1013, "per-tile", nam_run(flow, add_up, nam_gpu_x(100), cells.cells, few.cells));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_are_written_and_read_back),
        cmocka_unit_test(only_the_leader_writes),
        cmocka_unit_test(launches_are_checked),
    };
    return RUN_DEVICE_TESTS(tests);
}
