/* The sparse product, with a cell for each row. */
#include "twin.h"

#include "programs/spmv.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(int) row_starts, column_numbers;
static nam_vec(double) entries, xs, ys;

static NAM void multiply_row(const nam_space *s, nam_slice(int) starts, nam_slice(int) columns,
                             nam_slice(double) values, nam_slice(double) x, double *y) {
    double sum = 0;
    for (int k = starts.ptr[s->x]; k < starts.ptr[s->x + 1]; k++) sum += values.ptr[k] * x.ptr[columns.ptr[k]];
    *y = sum;
}

static void upload(void) {
    int n = matrix.rows;
    row_starts = UPLOAD(int, matrix.starts, n + 1), column_numbers = UPLOAD(int, matrix.columns, n *ROW_LENGTH);
    entries = UPLOAD(double, matrix.values, n *ROW_LENGTH), xs = UPLOAD(double, in, n), ys = UPLOAD(double, out, n);
}

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, multiply_row, nam_gpu_x(matrix.rows), row_starts.slice, column_numbers.slice, entries.slice, xs.slice,
            ys.cells);
    must(nam_flow_end(flow));
}

static void download(void) { must(nam_read(ys, out)); }
