/* The product, with a tile for each row. */
#include "twin.h"

#include "programs/matvec.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(double) entries, xs, ys;

static NAM void multiply_row(const nam_space *s, int size, nam_slice(double) a, nam_slice(double) x,
                             NAM_PER_TILE double *y) {
    int row = s->tile_x;
    double sum = 0;
    for (int column = s->cell_x; column < size; column += s->tile_size_x)
        sum += a.ptr[row * size + column] * x.ptr[column];
    *y = nam_tile_reduce(s, NAM_SUM, sum);
}

static void upload(void) {
    entries = UPLOAD(double, matrix, n *n), xs = UPLOAD(double, in, n), ys = UPLOAD(double, out, n);
}

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, multiply_row, nam_tiled(nam_gpu_x(n * TILE), TILE), n, entries.slice, xs.slice, ys.cells);
    must(nam_flow_end(flow));
}

static void download(void) { must(nam_read(ys, out)); }
