/* Subgroups of one tile that take different paths to their subgroup operations. */
#include "runtime/common.h"

#include <assert.h>
#include <stdatomic.h>

enum { TILE = 64, CELLS = 4 * TILE, ROWS = 37 };
enum { FORMS = 8 }; /* launches enough for the runtime to try each form of a nam */

static size_t width(void) { return nam_info(test_device)->subgroup_size; }
static nam_space tiles(void) { return nam_tiled(nam_gpu_x(CELLS), TILE); }

/* Each bit is a spelling of a choice of subgroups. */
static NAM void count_where_chosen(const nam_space *s, uint32_t *cell) {
    uint32_t size = nam_subgroup_size(s), lane = nam_lane(s);
    int id = (int)(s->tile_x * s->tile_size_x + s->cell_x), signed_size = (int)size;
    if (s->cell_x < size) *cell |= (nam_subgroup_reduce(s, NAM_SUM, 1u) == size) << 0;
    if (nam_subgroup_index(s) % 2) *cell |= nam_all(s, true) << 1;
    if (s->x - lane == size) *cell |= (nam_broadcast(s, s->x, 0) == size) << 2;
    if (id / signed_size % 3 == 0) *cell |= nam_any(s, lane == size - 1) << 3;
    if ((s->x & ~(size_t)(size - 1)) >= 2 * size) *cell |= nam_any(s, lane == 0) << 4;
    if (s->x >= 128) *cell |= nam_any(s, lane == 0) << 5;
}

static void check_choices(void) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, CELLS);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, count_where_chosen, tiles(), v.cells)));
    for (size_t x = 0; x < CELLS; x++) {
        size_t in_tile = x % TILE / width(), group = x / width();
        assert_int_equal(element(v, x), (in_tile == 0) | in_tile % 2 << 1 | (group == 1) << 2 | (group % 3 == 0) << 3 |
                                            (group >= 2) << 4 | (x >= 128) << 5);
    }
}

static void a_branch_may_choose_subgroups(void **state) {
    for (int launch = 0; launch < FORMS; launch++) check_choices();
}

static NAM void sum_rows(const nam_space *s, nam_slice(uint32_t) start, nam_slice_mut(uint32_t) sums) {
    size_t row = s->x / nam_subgroup_size(s) + s->y * ROWS;
    if (row >= (s->y + 1) * ROWS) return;
    uint32_t sum = 0;
    for (uint32_t j = start.ptr[row] + nam_lane(s); j < start.ptr[row + 1]; j += nam_subgroup_size(s)) sum += j;
    sum = nam_subgroup_reduce(s, NAM_SUM, sum);
    if (nam_lane(s) == 0) sums.ptr[row] = sum;
}

static void a_subgroup_takes_a_row(void **state) {
    enum { LAYERS = 32 };
    uint32_t starts[LAYERS * ROWS + 1] = {0};
    for (uint32_t row = 0; row < LAYERS * ROWS; row++) starts[row + 1] = starts[row] + row * 7 % 90;
    nam_vec(uint32_t) start = nam_vec_from(test_device, uint32_t, starts, COUNT_OF(starts));
    for (int launch = 0; launch <= FORMS; launch++) {
        size_t layers = launch ? LAYERS : 1;
        nam_vec(uint32_t) sums = nam_vec_new(test_device, uint32_t, layers *ROWS);
        nam_space space = nam_gpu_xy(ROWS * width(), layers);
        assert_ok(RUN_FLOW(test_device, nam_run_unchecked(flow, sum_rows, space, start.slice, sums.slice_mut)));
        uint32_t got[LAYERS * ROWS];
        assert_ok(nam_read(sums, got));
        for (size_t row = 0; row < sums.len; row++)
            assert_int_equal(got[row],
                             (size_t)(starts[row + 1] - starts[row]) * (starts[row] + starts[row + 1] - 1) / 2);
    }
}

/* Subgroups go round the loop a different number of times, and then share their counts across a barrier. */
static uint32_t count_halvings(const nam_space *s, uint32_t *shelf, size_t failing) {
    uint32_t value = (uint32_t)nam_cell_index(s), rounds = 0;
    while (nam_subgroup_reduce(s, NAM_MAX, value)) {
        assert(s->x != failing || rounds == 0);
        shelf[nam_cell_index(s)] = value / 2;
        nam_subgroup_sync(s);
        value = shelf[nam_cell_index(s) ^ (nam_lane(s) < 2 && nam_subgroup_size(s) > 1)];
        nam_subgroup_sync(s);
        rounds++;
    }
    shelf[nam_cell_index(s)] = rounds;
    nam_sync(s);
    return shelf[TILE - 1 - nam_cell_index(s)];
}

static NAM void halve(const nam_space *s, uint32_t *cell, NAM_TILE uint32_t shelf[TILE]) {
    *cell = count_halvings(s, shelf, s->x + 1);
}

static NAM void halve_or_fail(const nam_space *s, uint32_t *cell, size_t failing, NAM_TILE uint32_t shelf[TILE]) {
    *cell = count_halvings(s, shelf, failing);
}

static void check_halvings(nam_vec(uint32_t) v, size_t first) {
    for (size_t x = first; x < CELLS; x++) {
        uint32_t largest = (uint32_t)((TILE - 1 - x % TILE) | (width() - 1));
        assert_int_equal(element(v, x), largest ? 32 - __builtin_clz(largest) : 0);
    }
}

static void subgroups_come_together_at_a_barrier(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, CELLS);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, halve, tiles(), v.cells, NAM_TILE_MEM)));
    check_halvings(v, 0);
    nam_space square = nam_tiled(nam_gpu_xy(2, CELLS / 2), 2, TILE / 2);
    assert_ok(RUN_FLOW(test_device, nam_fill(flow, v, 99); nam_run(flow, halve, square, v.cells, NAM_TILE_MEM)));
    check_halvings(v, 0);
}

static void a_failure_reaches_the_barrier(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, CELLS);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, halve_or_fail, tiles(), v.cells, CELLS, NAM_TILE_MEM)));
    check_halvings(v, 0);
    assert_ok(
        RUN_FLOW(test_device, nam_fill(flow, v, 99); nam_run(flow, halve_or_fail, tiles(), v.cells, 41, NAM_TILE_MEM)));
    assert_int_equal(nam_wait(test_device), NAM_ERROR_ABORTED);
    for (size_t x = 0; x < TILE; x++) assert_int_equal(element(v, x), 99);
}

/* The odd lanes take the lock, and the even ones have to wait for them before each reduction. */
static NAM void lock_then_reduce(const nam_space *s, uint32_t *cell, _Atomic uint32_t *lock, _Atomic uint32_t *count) {
    for (uint32_t round = 0; round < nam_subgroup_index(s) % 3; round++) {
        if (s->x % 2) {
            while (atomic_exchange(lock, 1)) continue;
            atomic_store(count, atomic_load(count) + 1);
            atomic_store(lock, 0);
        }
        *cell += nam_subgroup_reduce(s, NAM_SUM, 1u);
    }
}

static void lanes_meet_after_a_lock(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, TILE);
    nam_vec(uint32_t) lock = nam_vec_new(test_device, uint32_t, 1), count = nam_vec_new(test_device, uint32_t, 1);
    nam_space space = nam_tiled(nam_gpu_x(TILE), TILE);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, lock_then_reduce, space, v.cells, lock.atomic, count.atomic)));
    size_t locked = 0;
    for (size_t x = 0; x < TILE; x++) {
        assert_int_equal(element(v, x), x / width() % 3 * width());
        locked += x % 2 * (x / width() % 3);
    }
    assert_int_equal(element(count, 0), locked);
}

static void a_tile_must_not_cut_the_subgroups_that_positions_choose(void **state) {
    if (width() == 1) skip();
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, CELLS);
    assert_refused(NAM_ERROR_LIMIT, "multiple of",
                   nam_run(flow, count_where_chosen, nam_tiled(nam_gpu_xy(2, CELLS / 2), 2, 32), v.cells));
}

int main(void) {
    setenv("NAM_DISABLE", "fusion-thresholds", 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_branch_may_choose_subgroups),
        cmocka_unit_test(a_subgroup_takes_a_row),
        cmocka_unit_test(subgroups_come_together_at_a_barrier),
        cmocka_unit_test(a_failure_reaches_the_barrier),
        cmocka_unit_test(lanes_meet_after_a_lock),
        cmocka_unit_test(a_tile_must_not_cut_the_subgroups_that_positions_choose),
    };
    return RUN_DEVICE_TESTS(tests);
}
