/* Chooses tiles, and splits grids. Each shape of tile costs a compiled program, so a derived tile is one of a short
 * list. Pieces are as long as they can be along x, then y, then z. */
#include "grid.h"

#include "nam/part.h"

#include <string.h>

#define MAX_PIECE_CELLS (UINT64_C(1) << 31) /* drivers count a dispatch's groups in 32 bits */
#define MAX_PIECES (UINT64_C(1) << 22)

enum { SMALL_TILE = 32 };

/* Best first: rows of 32 cells make whole memory transactions. */
static const uint32_t shapes[][3] = {{32, 4, 2}, {32, 8, 1}, {32, 1, 8},  {8, 8, 4},   {256, 1, 1},
                                     {8, 32, 1}, {4, 1, 64}, {1, 16, 16}, {1, 256, 1}, {1, 1, 256}};

/* The cells that a shape would run, padding included. UINT64_MAX if the shape is thick along an axis where the space is
 * flat, which would lose NAM_TRAIT_FLAT_Y or NAM_TRAIT_FLAT_Z. */
static uint64_t padded_cells(const uint32_t size[3], const uint32_t shape[3]) {
    uint64_t cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (size[axis] == 1 && shape[axis] > 1) return UINT64_MAX;
        cells = saturating_mul(cells, align_up(size[axis], shape[axis]));
    }
    return cells;
}

/* A subgroup waits for its slowest cell, so with divergent trip counts a compact patch does better than a row. */
static const uint32_t patch[3] = {8, 32, 1};

/* The first shape that runs at most a quarter more cells than the tightest, of those whose width is a multiple of
 * `unit`. */
static const uint32_t *fitting_shape(const uint32_t size[3], uint32_t unit, bool prefers_patch) {
    uint64_t cells[COUNT_OF(shapes)], fewest = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        cells[i] = shapes[i][0] % unit ? UINT64_MAX : padded_cells(size, shapes[i]);
        fewest = min(fewest, cells[i]);
    }
    if (prefers_patch && patch[0] % unit == 0 && padded_cells(size, patch) <= fewest + fewest / 4) return patch;
    size_t chosen = 0;
    while (chosen + 1 < COUNT_OF(shapes) && cells[chosen] - fewest > fewest / 4) chosen++;
    return shapes[chosen];
}

/* What the tile's width must be a multiple of. */
static uint32_t width_unit(const nam_device_info *info, uint32_t flags) {
    return flags & NAM_NEEDS_SUBGROUP_ROWS ? (uint32_t)max(info->subgroup_size, 1) : 1;
}

static void derive_tile(Grid *grid, const nam_device_info *info, uint32_t flags) {
    uint32_t *tile = grid->tile;
    if (grid->size[1] <= 1 && grid->size[2] <= 1) {
        uint32_t small = (uint32_t)max(SMALL_TILE, info->subgroup_size);
        tile[0] = grid->size[0] <= small ? small : 256;
        tile[1] = tile[2] = 1;
    } else {
        bool prefers_patch = (flags & NAM_HAS_DIVERGENT_LOOP) && info->is_gpu;
        memcpy(tile, fitting_shape(grid->size, width_unit(info, flags), prefers_patch), sizeof grid->tile);
    }
    for (int axis = 0; axis < 3; axis++)
        while (tile[axis] > info->max_tile_size[axis]) tile[axis] /= 2;
    while (grid_volume(tile) > info->max_tile_cells) tile[tile[1] > 1 ? 1 : tile[2] > 1 ? 2 : 0] /= 2;
}

static nam_status take_tile(Grid *grid, const size_t tile[3], const nam_device_info *info, const char *name) {
    bool fits = saturating_mul(saturating_mul(tile[0], tile[1]), tile[2]) <= info->max_tile_cells;
    for (int axis = 0; axis < 3; axis++) {
        fits = fits && tile[axis] && tile[axis] <= info->max_tile_size[axis];
        grid->tile[axis] = (uint32_t)tile[axis];
    }
    if (fits) return NAM_OK;
    return failure(
        NAM_ERROR_LIMIT,
        "`%s` has a tile of %zu x %zu x %zu cells, but %s takes from 1 x 1 x 1 to %zu x %zu x %zu, and %zu cells "
        "in all" HELP "give nam_tiled a tile within those limits, which nam_info has",
        name, tile[0], tile[1], tile[2], info->name, info->max_tile_size[0], info->max_tile_size[1],
        info->max_tile_size[2], info->max_tile_cells);
}

static bool is_on_edges(const nam_space *part, uint32_t tile) {
    size_t end = nam_part_end(part);
    return nam_part_begin(part) % tile == 0 && (end % tile == 0 || end == nam_layer_count(part));
}

/* A tile one layer thick fits any part, but in 1D that would be one cell. */
static void derive_part_tile(Grid *grid, const nam_space *part, const nam_device_info *info, uint32_t flags) {
    int axis = nam_layer_axis_(part);
    if (axis) grid->size[axis] = 1;
    derive_tile(grid, info, flags & ~(uint32_t)NAM_HAS_DIVERGENT_LOOP);
    while (!is_on_edges(part, grid->tile[axis])) grid->tile[axis] /= 2;
}

static nam_status take_part(Grid *grid, const nam_space *part, const nam_device_info *info, uint32_t flags,
                            const char *name) {
    int axis = nam_layer_axis_(part);
    size_t begin = nam_part_begin(part), end = nam_part_end(part);
    if (begin > end || end > grid->domain[axis])
        return failure(NAM_ERROR_RANGE,
                       "`%s` has a part with the layers [%zu, %zu) of %u" HELP
                       "nam_part needs begin <= end <= nam_layer_count, and nam_split an index below the count",
                       name, begin, end, grid->domain[axis]);
    if (!part->tile_size_x) derive_part_tile(grid, part, info, flags);
    if (begin < end && !is_on_edges(part, grid->tile[axis]))
        return failure(NAM_ERROR_LIMIT,
                       "`%s` has a part with the layers [%zu, %zu), which cuts tiles of %u layers" HELP
                       "give the space its tile before nam_split, or end parts at multiples of the tile",
                       name, begin, end, grid->tile[axis]);
    grid->size[axis] = (uint32_t)(end - begin);
    grid->first_tile[axis] = (uint32_t)(begin / grid->tile[axis]);
    grid->first_cell = begin * nam_layer_cells(part);
    return NAM_OK;
}

static nam_status check_rows(const Grid *grid, const nam_device_info *info, uint32_t flags, const char *name) {
    if (grid->tile[0] % width_unit(info, flags) == 0) return NAM_OK;
    return failure(NAM_ERROR_LIMIT,
                   "`%s` chooses subgroups by their position, but its tile is %u cells wide, and a subgroup of %s has "
                   "%zu" HELP "give nam_tiled a width that is a multiple of nam_info(device)->subgroup_size",
                   name, grid->tile[0], info->name, info->subgroup_size);
}

nam_status grid_shape(Grid *grid, const nam_space *space, const Adapter *adapter, uint32_t flags, const char *name) {
    *grid = (Grid){.size = {(uint32_t)space->size_x, (uint32_t)space->size_y, (uint32_t)space->size_z}};
    if ((space->size_x | space->size_y | space->size_z) > UINT32_MAX || grid_volume(grid->size) > INT64_MAX)
        return failure(
            NAM_ERROR_LIMIT,
            "`%s` has a space of %zu x %zu x %zu cells, but an axis holds at most 4294967295, and a space fewer "
            "than 2^63" HELP "fold a long axis into two with nam_gpu_xy, and check for a negative size",
            name, space->size_x, space->size_y, space->size_z);
    size_t tile[3] = {space->tile_size_x, space->tile_size_y, space->tile_size_z};
    grid->has_derived_tile = !tile[0] && !tile[1] && !tile[2];
    if (!grid->has_derived_tile)
        TRY(take_tile(grid, tile, &adapter->info, name));
    else
        derive_tile(grid, &adapter->info, flags);
    memcpy(grid->domain, grid->size, sizeof grid->domain);
    bool is_whole = nam_part_begin(space) == 0 && nam_part_end(space) == nam_layer_count(space);
    if (!is_whole) TRY(take_part(grid, space, &adapter->info, flags, name));
    return check_rows(grid, &adapter->info, flags, name);
}

static uint64_t whole_cells(const Grid *grid, const uint32_t tiles[3]) {
    return saturating_mul(grid_volume(tiles), grid_volume(grid->tile));
}

static bool is_split(const Grid *grid) { return memcmp(grid->step, grid->tiles, sizeof grid->step) != 0; }

/* The tiles that fit in the workspace. If the scratch of all trailing cells is small, it is set aside once; otherwise
 * every cell is taken to need scratch. */
static uint64_t tiles_in_workspace(const Grid *grid, uint64_t room, uint64_t all_scratch) {
    uint64_t each = grid->stack_stride;
    if (all_scratch <= room / 2)
        room -= all_scratch;
    else
        each += grid->scratch_bytes;
    return each ? max(room / saturating_mul(each, grid_volume(grid->tile)), 1) : UINT64_MAX;
}

/* Sets Grid.step to at most `budget` tiles, and returns the number of pieces. */
static uint64_t take_step(Grid *grid, const Adapter *adapter, uint64_t budget) {
    uint64_t pieces = 1;
    budget = min(budget, MAX_PIECE_CELLS / grid_volume(grid->tile));
    for (int axis = 0; axis < 3; axis++) {
        uint64_t step = max(min(min(grid->tiles[axis], adapter->max_tiles[axis]), budget), 1);
        grid->step[axis] = (uint32_t)step;
        budget /= step;
        pieces = saturating_mul(pieces, divide_up(grid->tiles[axis], step));
    }
    return pieces;
}

nam_status grid_split(Grid *grid, const Adapter *adapter, const char *name) {
    bool fits = true;
    for (int axis = 0; axis < 3; axis++) {
        grid->step[axis] = grid->tiles[axis] = (grid->size[axis] - 1) / grid->tile[axis] + 1;
        fits = fits && grid->tiles[axis] <= adapter->max_tiles[axis];
    }
    uint64_t cells = whole_cells(grid, grid->tiles);
    uint64_t all_scratch = saturating_mul(cells - grid_volume(grid->size), grid->scratch_bytes);
    if (fits && cells <= MAX_PIECE_CELLS && !all_scratch && !grid->stack_stride) return NAM_OK;

    uint64_t budget = tiles_in_workspace(grid, adapter->workspace_bytes - MEMORY_ALIGN - MEMORY_ALIGN, all_scratch);
    uint64_t pieces = take_step(grid, adapter, budget);
    cells = whole_cells(grid, grid->step);
    grid->workspace_bytes = align_up(cells * grid->stack_stride, MEMORY_ALIGN) +
                            align_up(min(all_scratch, saturating_mul(cells, grid->scratch_bytes)), MEMORY_ALIGN);
    if (pieces <= MAX_PIECES) return NAM_OK;
    return failure(NAM_ERROR_LIMIT,
                   "`%s` on %u x %u x %u cells, with %u bytes of stack each, would run in %" PRIu64
                   " pieces; the limit is %" PRIu64 HELP "use a smaller space, or lower nam_options.stack_bytes",
                   name, grid->size[0], grid->size[1], grid->size[2], grid->stack_stride, pieces, MAX_PIECES);
}

void grid_limit_pieces(Grid *grid, const Adapter *adapter, uint64_t cells) {
    uint64_t tiles = cells / grid_volume(grid->tile);
    if (tiles < grid_volume(grid->step)) take_step(grid, adapter, tiles);
}

uint32_t grid_traits(const Grid *grid) {
    uint32_t traits = 0;
    if (grid->domain[1] == 1 && grid->tile[1] == 1) traits |= NAM_TRAIT_FLAT_Y;
    if (grid->domain[2] == 1 && grid->tile[2] == 1) traits |= NAM_TRAIT_FLAT_Z;
    if (is_split(grid) || grid->is_paced || grid_is_part(grid) || whole_cells(grid, grid->tiles) >= UINT64_C(1) << 31)
        traits |= NAM_TRAIT_LARGE;
    return traits;
}

static uint64_t idle_tiles(const Grid *grid, const nam_variant *coarse) {
    return align_up(grid->tiles[coarse->coarse_axis], coarse->coarse_tiles) - grid->tiles[coarse->coarse_axis];
}

/* The cells of a collective nam's idle tiles would all run. */
bool grid_may_coarsen(const Grid *grid, const Adapter *adapter, uint32_t flags, const nam_variant *coarse) {
    if (!(adapter->abilities & ABILITY_COARSENING) || (grid_traits(grid) & NAM_TRAIT_LARGE) || grid->stack_stride)
        return false;
    /* A driver's cap on iterations counts those of all the cells that one thread runs. */
    if (adapter->info.max_loop_iterations && (flags & NAM_CHECKS_LOOP_CAP) &&
        (adapter->abilities & ABILITY_FUSION_THRESHOLDS))
        return false;
    if (coarse->coarse_axis && (grid_traits(grid) & (coarse->coarse_axis == 1 ? NAM_TRAIT_FLAT_Y : NAM_TRAIT_FLAT_Z)))
        return false;
    return !(flags & NAM_IS_COLLECTIVE) || !idle_tiles(grid, coarse);
}

/* Contended atomics are so slow that privatising them pays even where it leaves most of a GPU idle. */
bool grid_gains_by_coarsening(const Grid *grid, const Adapter *adapter, const nam_variant *coarse) {
    uint64_t fewest = LARGE_GRID_CELLS / (coarse->assumes & NAM_ASSUMES_SMALL_ATOMICS ? 256 : 4);
    return !(adapter->abilities & ABILITY_FUSION_THRESHOLDS) ||
           (grid_volume(grid->size) / coarse->coarse_tiles >= fewest &&
            idle_tiles(grid, coarse) <= grid->tiles[coarse->coarse_axis] / 2);
}

static void measure(const Grid *grid, Piece *piece) {
    uint64_t in_bounds = 1;
    for (int axis = 0; axis < 3; axis++) {
        piece->tiles[axis] = (uint32_t)min(grid->step[axis], grid->tiles[axis] - piece->origin[axis]);
        in_bounds *= min((uint64_t)piece->tiles[axis] * grid->tile[axis],
                         grid->size[axis] - (uint64_t)piece->origin[axis] * grid->tile[axis]);
    }
    uint64_t cells = whole_cells(grid, piece->tiles);
    piece->stack_bytes = align_up(cells * grid->stack_stride, MEMORY_ALIGN);
    piece->scratch_bytes = align_up((cells - in_bounds) * grid->scratch_bytes, MEMORY_ALIGN);
}

Piece grid_first_piece(const Grid *grid) {
    Piece piece = {0};
    measure(grid, &piece);
    return piece;
}

bool grid_next_piece(const Grid *grid, Piece *piece) {
    for (int axis = 0; axis < 3; axis++) {
        if (grid->tiles[axis] - piece->origin[axis] > grid->step[axis]) {
            piece->origin[axis] += grid->step[axis];
            measure(grid, piece);
            return true;
        }
        piece->origin[axis] = 0;
    }
    return false;
}
