/* The lookups. Each tile leaves its part of the checksum, and nam_reduce adds the parts. */
#include "twin.h"

#include "programs/lookups.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(double) grids, tables, parts, sum;

static int largest_reaction(int i, const double *grid, const double *table, int count) {
    uint64_t seed = 1070 + (uint64_t)i * 7919;
    double energy = next_random(&seed), total[REACTIONS] = {0};
    for (int nuclide = 0; nuclide < NUCLIDES; nuclide++)
        add_nuclide(grid + nuclide * count, table + nuclide * count * REACTIONS, count, energy, total);
    int largest = 0;
    for (int k = 1; k < REACTIONS; k++)
        if (total[k] > total[largest]) largest = k;
    return largest;
}

static NAM void look_up(const nam_space *s, nam_slice(double) grid, nam_slice(double) table, int count,
                        NAM_PER_TILE double *part) {
    *part = nam_tile_reduce(s, NAM_SUM, nam_in_bounds(s) ? largest_reaction(s->x, grid.ptr, table.ptr, count) + 1 : 0);
}

static void upload(void) {
    grids = UPLOAD(double, energies, NUCLIDES *points), tables = UPLOAD(double, sections, NUCLIDES *points *REACTIONS);
    parts = nam_vec_new(device, double, (n + TILE - 1) / TILE), sum = nam_vec_new(device, double, 1);
}

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, look_up, nam_tiled(nam_gpu_x(n), TILE), grids.slice, tables.slice, points, parts.cells);
    checksum = (unsigned long long)finish_reduction(flow, NAM_SUM, parts, sum);
}

static void download(void) {}
