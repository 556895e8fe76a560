/* A nam on parts of a space sees and gives what it does on the whole. */
#include <harness.h>
#include <stdlib.h>
#include <string.h>

NAM_TYPE(nam_space);

static NAM void locate(const nam_space *space, nam_space *seen) { *seen = *space; }

static NAM void add_index(const nam_space *space, const uint16_t *in, uint64_t *out) { *out = *in + nam_index(space); }
static NAM void twice(const nam_space *space, uint64_t *value) { *value = 2 * *value + space->size_x; }

static NAM void sum_tile(const nam_space *space, const uint32_t *in, uint32_t *out, NAM_TILE uint32_t shared[32]) {
    shared[nam_cell_index(space)] = *in;
    nam_sync(space);
    *out = (uint32_t)nam_tile_index(space);
    for (int i = 0; i < 32; i++) *out += shared[i];
}

static nam_space point_at(const nam_space *whole, size_t index) {
    return nam_cpu_xyz(index % whole->size_x, index / whole->size_x % whole->size_y,
                       index / whole->size_x / whole->size_y, whole->size_x, whole->size_y, whole->size_z);
}

/* The vector has no room to spare, and the tile is the given one if there is any. */
static void check_part(nam_space part) {
    size_t cells = nam_part_cells(&part), first = nam_part_begin(&part) * nam_layer_cells(&part);
    nam_vec(nam_space) seen = nam_vec_new(test_device, nam_space, cells);
    nam_space *host = calloc(cells + 1, sizeof *host);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, locate, part, seen.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(seen, host));
    const nam_space *tile = part.tile_size_x ? &part : host;
    for (size_t i = 0; i < cells; i++) {
        nam_space direct =
            nam_tiled(point_at(&part, first + i), tile->tile_size_x, tile->tile_size_y, tile->tile_size_z);
        assert_memory_equal(&host[i], &direct, sizeof direct);
    }
    free(host);
    nam_vec_free(&seen);
}

static void splits_cover_the_space_with_its_own_coordinates(void **state) {
    const nam_space spaces[] = {nam_gpu_x(1000),
                                nam_gpu_xy(37, 6),
                                nam_gpu_xyz(37, 6, 5),
                                nam_gpu_xy(37, 0),
                                nam_tiled(nam_gpu_xy(9, 14), 4, 3),
                                nam_tiled(nam_gpu_xyz(5, 3, 7), 2, 2, 2)};
    for (const nam_space *space = spaces; space < spaces + sizeof spaces / sizeof *spaces; space++) {
        for (size_t count = 3; count <= 7; count += 4) {
            size_t next = 0;
            for (size_t index = 0; index < count; index++) {
                nam_space part = nam_split(*space, index, count);
                assert_int_equal(nam_part_begin(&part), next);
                next = nam_part_end(&part);
                check_part(part);
            }
            assert_int_equal(next, nam_layer_count(space));
        }
    }
}

static void a_part_may_lie_anywhere(void **state) {
    check_part(nam_part(nam_gpu_x(1000), 333, 700));
    check_part(nam_part(nam_gpu_x(UINT32_MAX), UINT32_MAX - 511, UINT32_MAX));
    check_part(nam_part(nam_gpu_xyz(37, 6, 4000000000), 3999999998, 3999999999));
}

/* As a replay, which is fused and packed wherever that is allowed, at an odd offset. */
static void a_chain_on_a_part_keeps_its_indices(void **state) {
    enum { WIDTH = 1001, BEGIN = 3, CELLS = 2 * WIDTH };
    static uint16_t in[CELLS];
    static uint64_t out[CELLS];
    for (size_t i = 0; i < CELLS; i++) in[i] = (uint16_t)(i * 7);
    nam_space part = nam_part(nam_gpu_xy(WIDTH, 9), BEGIN, BEGIN + 2);
    nam_vec(uint16_t) ins = nam_vec_from(test_device, uint16_t, in, CELLS);
    nam_vec(uint64_t) outs = nam_vec_new(test_device, uint64_t, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, add_index, part, ins.cells, outs.cells);
    nam_run(flow, twice, part, outs.cells);
    nam_replay *replay = nam_flow_keep(flow);
    assert_ok(nam_replay_run(replay));
    assert_ok(nam_replay_run(replay));
    assert_ok(nam_read(outs, out));
    nam_replay_free(replay);
    for (size_t i = 0; i < CELLS; i++) {
        nam_space point = point_at(&part, BEGIN * WIDTH + i);
        uint64_t direct;
        add_index(&point, &in[i], &direct);
        twice(&point, &direct);
        assert_int_equal(out[i], direct);
    }
}

static void collectives_agree_with_the_whole(void **state) {
    enum { WIDTH = 21, HEIGHT = 14, CELLS = WIDTH * HEIGHT };
    uint32_t in[CELLS], whole[CELLS], parted[CELLS];
    rng random = {7};
    for (size_t i = 0; i < CELLS; i++) in[i] = (uint32_t)rng_next(&random);
    nam_space space = nam_tiled(nam_gpu_xy(WIDTH, HEIGHT), 8, 4);
    nam_vec(uint32_t) ins = nam_vec_from(test_device, uint32_t, in, CELLS);
    nam_vec(uint32_t) a = nam_vec_new(test_device, uint32_t, CELLS), b = nam_vec_clone(a);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, sum_tile, space, ins.cells, a.cells, NAM_TILE_MEM);
    for (size_t index = 0; index < 3; index++) {
        nam_space part = nam_split(space, index, 3);
        size_t first = nam_part_begin(&part) * WIDTH;
        nam_run(flow, sum_tile, part, ins.cells + first, b.cells + first, NAM_TILE_MEM);
    }
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(a, whole));
    assert_ok(nam_read(b, parted));
    assert_memory_equal(whole, parted, sizeof whole);
}

static NAM void number_tile(const nam_space *space, NAM_PER_TILE uint32_t *number) {
    *number = 1 + (uint32_t)nam_tile_index(space);
}

static void per_tile_arguments_cover_the_whole(void **state) {
    uint32_t numbers[8];
    nam_vec(uint32_t) tiles = nam_vec_new(test_device, uint32_t, 8);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, number_tile, nam_part(nam_tiled(nam_gpu_xy(16, 14), 8, 4), 4, 12), tiles.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(tiles, numbers));
    assert_memory_equal(numbers, ((uint32_t[]){0, 0, 3, 4, 5, 6, 0, 0}), sizeof numbers);
}

static nam_status try_part(nam_space part) {
    nam_vec(nam_space) seen = nam_vec_new(test_device, nam_space, 20);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, locate, part, seen.cells);
    return nam_flow_end(flow);
}

static void refuses_bad_parts(void **state) {
    nam_space space = nam_gpu_xy(5, 10);
    assert_int_equal(try_part(nam_part(space, 9, 11)), NAM_ERROR_RANGE);
    assert_non_null(strstr(test_errors.message, "layers [9, 11) of 10"));
    assert_int_equal(try_part(nam_part(space, 3, 2)), NAM_ERROR_RANGE);
    assert_int_equal(try_part(nam_split(space, 2, 2)), NAM_ERROR_RANGE);
    assert_int_equal(try_part(nam_split(space, 0, 0)), NAM_ERROR_RANGE);
    assert_int_equal(try_part(nam_part(space, 1, 6)), NAM_ERROR_TOO_FEW_CELLS);
    assert_int_equal(try_part(nam_tiled(nam_part(space, 1, 3), 4, 3)), NAM_ERROR_LIMIT);
    assert_int_equal(try_part(nam_tiled(nam_part(space, 3, 5), 4, 3)), NAM_ERROR_LIMIT);
    assert_ok(try_part(nam_tiled(nam_part(space, 6, 10), 4, 3)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_cover_the_space_with_its_own_coordinates),
        cmocka_unit_test(a_part_may_lie_anywhere),
        cmocka_unit_test(a_chain_on_a_part_keeps_its_indices),
        cmocka_unit_test(collectives_agree_with_the_whole),
        cmocka_unit_test(per_tile_arguments_cover_the_whole),
        cmocka_unit_test(refuses_bad_parts),
    };
    return RUN_DEVICE_TESTS(tests);
}
