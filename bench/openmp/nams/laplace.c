/* Jacobi's iteration. Each tile leaves its largest change, and nam_reduce finds the largest of those. */
#include "twin.h"

#include "programs/laplace.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(double) grids[2], parts, largest;

static NAM void relax_point(const nam_space *s, int side, nam_slice(double) u, nam_slice_mut(double) v,
                            NAM_PER_TILE double *part) {
    double error = 0;
    if (nam_in_bounds(s)) {
        int at = (s->y + 1) * side + s->x + 1;
        v.ptr[at] = 0.25 * (u.ptr[at - 1] + u.ptr[at + 1] + u.ptr[at - side] + u.ptr[at + side]);
        error = fabs(v.ptr[at] - u.ptr[at]);
    }
    *part = nam_tile_reduce(s, NAM_MAX, error);
}

static nam_space inner_points(void) { return nam_tiled(nam_gpu_xy(n - 2, n - 2), 32, TILE / 32); }

static void upload(void) {
    nam_space space = inner_points();
    grids[0] = UPLOAD(double, grid, n *n), grids[1] = UPLOAD(double, next, n *n);
    parts = nam_vec_new(device, double, nam_tile_count(&space)), largest = nam_vec_new(device, double, 1);
}

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run_unchecked(flow, relax_point, inner_points(), n, grids[0].slice, grids[1].slice_mut, parts.cells);
    change = finish_reduction(flow, NAM_MAX, parts, largest);
    nam_vec(double) old = grids[0];
    grids[0] = grids[1], grids[1] = old;
}

static void download(void) { must(nam_read(grids[0], grid)); }
