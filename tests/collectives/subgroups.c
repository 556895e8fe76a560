/* Subgroup and tile-wide operations against a model, in tiles of several shapes, with trailing cells. */
#include "runtime/common.h"

#include <assert.h>
#include <math.h>

enum { MAX_CELLS = 1024 };

typedef struct {
    uint64_t ballot;
    int64_t least_before;
    double shuffled;
    float sum, sum_to, sum_before;
    int32_t most, most_to, most_before;
    uint32_t width, lane, group, any, all, first;
} answers;
NAM_TYPE(answers);

static uint32_t number_of(size_t index) { return (uint32_t)(index + 1) * 2654435761u; }
static float real_of(size_t index) { return (float)(int32_t)number_of(index) / 3; }

static NAM void ask(const nam_space *s, nam_slice_mut(answers) out) {
    size_t index = nam_tile_index(s) * s->tile_size_x * s->tile_size_y * s->tile_size_z + nam_cell_index(s);
    uint32_t number = number_of(index);
    nam_scanned(float) sums = nam_tile_scan(s, NAM_SUM, real_of(index));
    out.ptr[index] = (answers){nam_ballot(s, number >> 31),
                               nam_tile_exclusive_scan(s, NAM_MIN, (int64_t)(int32_t)number * 1000),
                               nam_shuffle(s, 0.1 * number, nam_lane(s) / 2),
                               sums.all,
                               sums.inclusive,
                               sums.exclusive,
                               nam_subgroup_reduce(s, NAM_MAX, (int32_t)number),
                               nam_subgroup_inclusive_scan(s, NAM_MAX, (int32_t)number),
                               nam_subgroup_exclusive_scan(s, NAM_MAX, (int32_t)number),
                               nam_subgroup_size(s),
                               nam_lane(s),
                               nam_subgroup_index(s),
                               nam_any(s, number % 16 == 0),
                               nam_all(s, number % 16 != 1),
                               nam_broadcast(s, number, 0)};
}

/* The documented order: the largest power of two that is less than the count goes left. */
static float tree_sum(size_t first, size_t count) {
    if (count <= 1) return count ? real_of(first) : 0;
    size_t left = 1;
    while (2 * left < count) left *= 2;
    return tree_sum(first, left) + tree_sum(first + left, count - left);
}

static answers expected(size_t index, size_t cells, uint32_t width) {
    size_t cell = index % cells, tile = index - cell, lane = cell % width, group = index - lane;
    answers a = {0,
                 INT64_MAX,
                 0.1 * number_of(group + lane / 2),
                 tree_sum(tile, cells),
                 tree_sum(tile, cell + 1),
                 tree_sum(tile, cell),
                 INT32_MIN,
                 INT32_MIN,
                 INT32_MIN,
                 width,
                 (uint32_t)lane,
                 (uint32_t)(cell / width),
                 false,
                 true,
                 number_of(group)};
    for (size_t i = tile; i < index; i++)
        if ((int64_t)(int32_t)number_of(i) * 1000 < a.least_before)
            a.least_before = (int64_t)(int32_t)number_of(i) * 1000;
    for (size_t i = group; i < group + width && i < tile + cells; i++) {
        uint32_t number = number_of(i);
        a.ballot |= (uint64_t)(number >> 31) << (i - group);
        a.any |= number % 16 == 0;
        a.all &= number % 16 != 1;
        if (i == index) a.most_before = a.most;
        if ((int32_t)number > a.most) a.most = (int32_t)number;
        if (i == index) a.most_to = a.most;
    }
    return a;
}

static void check(const answers *got, size_t index, size_t cells, uint32_t width) {
    answers want = expected(index, cells, width);
    assert_memory_equal(got, &want, offsetof(answers, first) + sizeof want.first);
}

static void every_operation_matches_the_model(void **state) {
    static const size_t tiles[][3] = {{128, 1, 1}, {5, 3, 3}, {1, 1, 1}};
    static answers got[MAX_CELLS];
    nam_vec(answers) out = nam_vec_new(test_device, answers, MAX_CELLS);
    for (size_t t = 0; t < COUNT_OF(tiles); t++) {
        const size_t *tile = tiles[t], cells = tile[0] * tile[1] * tile[2];
        nam_space space = nam_tiled(nam_gpu_xyz(tile[0] + 1, 2 * tile[1], tile[2]), tile[0], tile[1], tile[2]);
        assert_ok(RUN_FLOW(test_device, nam_run_unchecked(flow, ask, space, out.slice_mut)));
        assert_ok(nam_read(out, got));
        for (size_t i = 0; i < nam_tile_count(&space) * cells; i++)
            check(&got[i], i, cells, (uint32_t)nam_info(test_device)->subgroup_size);
    }
    print_message("subgroups of %u\n", got[0].width);
}

static void a_direct_call_is_a_subgroup_of_one(void **state) {
    answers got[3];
    nam_space point = nam_cpu_x(2, 3);
    ask(&point, (nam_slice_mut(answers)){got, 3});
    check(&got[2], 2, 1, 1);
    point = nam_tiled(point, 3);
    ask(&point, (nam_slice_mut(answers)){got, 3});
    assert_int_equal(test_errors.code, NAM_ERROR_DIRECT_SYNC);
}

/* The loop's condition is uniform, and NaN counts for nothing. */
static NAM void halve_until_small(const nam_space *s, float *cell) {
    while (nam_tile_reduce(s, NAM_MAX, *cell) > 1) *cell /= 2;
}

static void a_reduction_may_steer_a_loop(void **state) {
    float values[40] = {[0] = NAN, [7] = 3, [33] = 16};
    nam_vec(float) v = nam_vec_from(test_device, float, values, 40);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, halve_until_small, nam_tiled(nam_gpu_x(40), 64), v.cells)));
    assert_ok(nam_read(v, values));
    assert_true(values[7] == 3.0f / 16 && values[33] == 1);
}

static NAM void count_lanes(const nam_space *s, uint32_t *cell, size_t failing) {
    assert(s->x != failing);
    *cell = nam_subgroup_reduce(s, NAM_SUM, 1u);
}

static void a_failing_cell_takes_its_subgroup_out(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 64);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, count_lanes, nam_tiled(nam_gpu_x(64), 64), v.cells, 3)));
    assert_int_equal(nam_wait(test_device), NAM_ERROR_ABORTED);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, count_lanes, nam_tiled(nam_gpu_x(64), 64), v.cells, 64)));
    assert_int_equal(element(v, 63), nam_info(test_device)->subgroup_size);
}

static NAM void pass_on(const nam_space *s, uint32_t *cell, NAM_TILE uint32_t shelf[64]) {
    *cell = (uint32_t)s->x;
    for (int round = 0; round < 3; round++) {
        shelf[s->cell_x] = *cell;
        nam_subgroup_sync(s);
        *cell = shelf[s->cell_x - nam_lane(s) + (nam_lane(s) + 1) % nam_subgroup_size(s)];
        nam_subgroup_sync(s);
    }
}

static void a_subgroup_shares_tile_memory(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 128);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, pass_on, nam_tiled(nam_gpu_x(128), 64), v.cells, NAM_TILE_MEM)));
    size_t width = nam_info(test_device)->subgroup_size;
    for (size_t i = 0; i < v.len; i++) assert_int_equal(element(v, i), i / width * width + (i + 3) % width);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_matches_the_model),     cmocka_unit_test(a_direct_call_is_a_subgroup_of_one),
        cmocka_unit_test(a_reduction_may_steer_a_loop),          cmocka_unit_test(a_subgroup_shares_tile_memory),
        cmocka_unit_test(a_failing_cell_takes_its_subgroup_out),
    };
    return RUN_DEVICE_TESTS(tests);
}
