/* Derived tiles, and the splitting of grids into pieces. */
#include "runtime/kernel/grid.h"
#include "harness.h"

static const Adapter large = {
    .info = {.name = "large", .max_tile_cells = 1024, .max_tile_size = {1024, 1024, 64}, .subgroup_size = 32},
    .max_tiles = {INT32_MAX, 65535, 65535},
    .workspace_bytes = GIB};
static const Adapter small = {
    .info = {.name = "small", .max_tile_cells = 128, .max_tile_size = {128, 128, 64}, .subgroup_size = 4},
    .max_tiles = {7, 5, 3},
    .workspace_bytes = MIB};

static Grid plan(const Adapter *adapter, nam_space space, uint32_t stack_stride, uint64_t scratch_bytes) {
    Grid grid;
    assert_int_equal(grid_shape(&grid, &space, adapter, 0, "test"), NAM_OK);
    grid.stack_stride = stack_stride;
    grid.scratch_bytes = scratch_bytes;
    assert_int_equal(grid_split(&grid, adapter, "test"), NAM_OK);
    return grid;
}

static void assert_tile(nam_space space, uint32_t x, uint32_t y, uint32_t z) {
    Grid grid = plan(&large, space, 0, 0);
    assert_memory_equal(grid.tile, ((uint32_t[]){x, y, z}), sizeof grid.tile);
}

static void derived_tiles_suit_the_domain(void **state) {
    assert_tile(nam_gpu_x(1), 32, 1, 1);
    assert_tile(nam_gpu_x(1000000), 256, 1, 1);
    assert_tile(nam_gpu_xy(1920, 1080), 32, 8, 1);
    assert_tile(nam_gpu_xy(100000, 2), 256, 1, 1);
    assert_tile(nam_gpu_xy(1, 100000), 1, 256, 1);
    assert_tile(nam_gpu_xyz(256, 256, 256), 32, 4, 2);
    assert_tile(nam_gpu_xyz(8, 100, 100), 8, 8, 4);
    assert_tile(nam_gpu_xyz(1, 1, 100000), 1, 1, 64);
}

static void a_gpu_runs_divergent_loops_in_patches(void **state) {
    Adapter gpu = large;
    gpu.info.is_gpu = true;
    const nam_space spaces[] = {nam_gpu_xy(1920, 1080), nam_gpu_xy(100000, 2), nam_gpu_x(100000)};
    const uint32_t tiles[][3] = {{8, 32, 1}, {256, 1, 1}, {256, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        Grid grid;
        assert_int_equal(grid_shape(&grid, &spaces[i], &gpu, NAM_HAS_DIVERGENT_LOOP, "test"), NAM_OK);
        assert_memory_equal(grid.tile, tiles[i], sizeof grid.tile);
    }
}

static void only_large_whole_grids_are_coarsened(void **state) {
    Adapter gpu = large;
    gpu.abilities = ABILITY_COARSENING | ABILITY_FUSION_THRESHOLDS;
    const nam_space spaces[] = {nam_gpu_xy(1920, 1080), nam_gpu_x(100000), nam_gpu_xy(32, 100000),
                                nam_gpu_xy(65536, 65536), nam_split(nam_gpu_xy(4096, 4096), 1, 2)};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        Grid grid = plan(&gpu, spaces[i], 0, 0);
        const nam_variant *coarse = &(nam_variant){.coarse_tiles = 4};
        assert_int_equal(grid_may_coarsen(&grid, &gpu, 0, coarse) && grid_gains_by_coarsening(&grid, &gpu, coarse),
                         i == 0);
        assert_false(grid_may_coarsen(&grid, &large, 0, coarse));
    }
}

static void a_collective_nam_is_coarsened_only_without_idle_tiles(void **state) {
    Adapter gpu = large;
    gpu.abilities = ABILITY_COARSENING;
    for (size_t tiles = 5; tiles <= 8; tiles++) {
        Grid grid = plan(&gpu, nam_tiled(nam_gpu_x(64 * tiles), 64), 0, 0);
        assert_true(grid_may_coarsen(&grid, &gpu, 0, &(nam_variant){.coarse_tiles = 4}));
        assert_int_equal(grid_may_coarsen(&grid, &gpu, NAM_IS_COLLECTIVE, &(nam_variant){.coarse_tiles = 4}),
                         tiles == 8);
        assert_false(grid_may_coarsen(&grid, &gpu, 0, &(nam_variant){.coarse_tiles = 4, .coarse_axis = 1}));
    }
}

/* Marks each cell of the piece, and returns how many of them are trailing. */
static uint64_t visit(const Grid *grid, const Piece *piece, uint8_t *visits) {
    uint64_t from[3], to[3], trailing = 0;
    for (int axis = 0; axis < 3; axis++) {
        from[axis] = (uint64_t)piece->origin[axis] * grid->tile[axis];
        to[axis] = from[axis] + (uint64_t)piece->tiles[axis] * grid->tile[axis];
        assert_in_range(piece->tiles[axis], 1, small.max_tiles[axis]);
    }
    for (uint64_t z = from[2]; z < to[2]; z++)
        for (uint64_t y = from[1]; y < to[1]; y++)
            for (uint64_t x = from[0]; x < to[0]; x++)
                if (x < grid->size[0] && y < grid->size[1] && z < grid->size[2])
                    visits[x + (y + z * grid->size[1]) * grid->size[0]]++;
                else
                    trailing++;
    return trailing;
}

static void pieces_cover_each_cell_once_and_fit_the_workspace(void **state) {
    for (uint64_t seed = 0; seed < 600; seed++) {
        rng r = {seed};
        nam_space space = nam_gpu_xyz(1 + rng_below(&r, 90), 1 + rng_below(&r, 30), 1 + rng_below(&r, 12));
        if (seed % 2) space = nam_tiled(space, 1 + rng_below(&r, 8), 1 + rng_below(&r, 4), 1 + rng_below(&r, 4));
        Grid grid =
            plan(&small, space, seed % 3 ? 64 * (uint32_t)rng_below(&r, 60) : 0, seed % 5 ? rng_below(&r, 3000) : 0);
        assert_true(grid_volume(grid.tile) <= small.info.max_tile_cells &&
                    grid.workspace_bytes <= small.workspace_bytes);
        uint8_t visits[90 * 30 * 12] = {0};
        uint64_t pieces = 0;
        Piece piece = grid_first_piece(&grid);
        do {
            pieces++;
            assert_true(piece.scratch_bytes >= visit(&grid, &piece, visits) * grid.scratch_bytes);
            assert_true(piece.stack_bytes >= grid_volume(piece.tiles) * grid_volume(grid.tile) * grid.stack_stride);
            assert_true(piece.stack_bytes + piece.scratch_bytes <= grid.workspace_bytes);
        } while (grid_next_piece(&grid, &piece));
        for (size_t i = 0; i < nam_cell_count(&space); i++) assert_int_equal(visits[i], 1);
        assert_int_equal(pieces > 1, (grid_traits(&grid) & NAM_TRAIT_LARGE) != 0);
    }
}

static void huge_spaces_are_split(void **state) {
    const nam_space spaces[] = {nam_gpu_x(UINT32_MAX),         nam_tiled(nam_gpu_x(UINT32_MAX), 1),
                                nam_gpu_xy(UINT32_MAX, 3),     nam_gpu_xy(3, UINT32_MAX),
                                nam_gpu_xyz(5000, 5000, 5000), nam_gpu_xyz(1, 2, UINT32_MAX)};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        Grid grid = plan(&large, spaces[i], i % 2 ? 0 : 16384, 8);
        uint64_t tiles = 0;
        Piece piece = grid_first_piece(&grid);
        do {
            tiles += grid_volume(piece.tiles);
            for (int axis = 0; axis < 3; axis++) assert_in_range(piece.tiles[axis], 1, large.max_tiles[axis]);
            assert_true(piece.stack_bytes + piece.scratch_bytes <= GIB);
        } while (grid_next_piece(&grid, &piece));
        nam_space tiled = nam_tiled(spaces[i], grid.tile[0], grid.tile[1], grid.tile[2]);
        assert_int_equal(tiles, nam_tile_count(&tiled));
        assert_true(grid_traits(&grid) & NAM_TRAIT_LARGE);
    }
}

static uint32_t traits_of(nam_space space) {
    Grid grid = plan(&large, space, 0, 0);
    return grid_traits(&grid);
}

static void traits_follow_the_domain_and_the_tile(void **state) {
    const uint32_t flat = NAM_TRAIT_FLAT_Y | NAM_TRAIT_FLAT_Z;
    assert_int_equal(traits_of(nam_gpu_x((1u << 31) - 256)), flat);
    assert_int_equal(traits_of(nam_gpu_x((1u << 31) - 255)), flat | NAM_TRAIT_LARGE);
    assert_int_equal(traits_of(nam_gpu_xy(9, 9)), NAM_TRAIT_FLAT_Z);
    assert_int_equal(traits_of(nam_tiled(nam_gpu_x(9), 4, 1, 2)), NAM_TRAIT_FLAT_Y);
}

static void what_is_beyond_the_limits_is_refused(void **state) {
    const nam_space line = nam_gpu_x(9),
                    spaces[] = {nam_gpu_x((size_t)1 << 32), nam_gpu_xyz(UINT32_MAX, UINT32_MAX, 2),
                                nam_tiled(line, 0),         nam_tiled(line, 64, 32),
                                nam_tiled(line, 1, 1, 65),  nam_tiled(line, (size_t)1 << 32, (size_t)1 << 32)};
    Grid grid;
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        assert_int_equal(grid_shape(&grid, &spaces[i], &large, 0, "test"), NAM_ERROR_LIMIT);
    nam_space endless = nam_gpu_xy(UINT32_MAX, 1 << 30);
    assert_int_equal(grid_shape(&grid, &endless, &large, 0, "test"), NAM_OK);
    assert_int_equal(grid_split(&grid, &large, "test"), NAM_ERROR_LIMIT);
}

/* Built programs hold code that reads these offsets. */
static void the_launch_abi_keeps_its_layout(void **state) {
    const size_t offsets[][2] = {{offsetof(nam_push_constants, arguments), 0},
                                 {offsetof(nam_push_constants, size), 8},
                                 {offsetof(nam_push_constants, padding), 20},
                                 {offsetof(nam_push_constants, stack), 24},
                                 {sizeof(nam_push_constants), 128},
                                 {offsetof(nam_header, origin), 0},
                                 {offsetof(nam_header, stack_stride), 12},
                                 {offsetof(nam_header, constants), 16},
                                 {offsetof(nam_header, scratch), 24},
                                 {offsetof(nam_header, status), 32},
                                 {offsetof(nam_header, tag), 40},
                                 {offsetof(nam_header, heap), 48},
                                 {sizeof(nam_header), 64},
                                 {offsetof(nam_fault, cell), 16},
                                 {offsetof(nam_fault, finding), 40},
                                 {offsetof(nam_status_block, print_capacity), 104},
                                 {offsetof(nam_status_block, range_count), 116},
                                 {offsetof(nam_status_block, ranges), 120},
                                 {sizeof(nam_status_block), 136}};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) assert_int_equal(offsets[i][0], offsets[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derived_tiles_suit_the_domain),
        cmocka_unit_test(a_gpu_runs_divergent_loops_in_patches),
        cmocka_unit_test(only_large_whole_grids_are_coarsened),
        cmocka_unit_test(a_collective_nam_is_coarsened_only_without_idle_tiles),
        cmocka_unit_test(pieces_cover_each_cell_once_and_fit_the_workspace),
        cmocka_unit_test(huge_spaces_are_split),
        cmocka_unit_test(traits_follow_the_domain_and_the_tile),
        cmocka_unit_test(what_is_beyond_the_limits_is_refused),
        cmocka_unit_test(the_launch_abi_keeps_its_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
