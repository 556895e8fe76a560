/* A sparse matrix in compressed rows times a tall dense one, with a cell for each element of the product. */
#include "suite/graph.h"

enum { STARTS, COLUMNS, VALUES, B, C };

KERNEL void multiply(const nam_space *s, nam_slice(int) starts, nam_slice(int) columns, nam_slice(float) values,
                     nam_slice(float) b, float *c, int width) {
    int j = s->x, row = s->y;
    float sum = 0;
    for (int e = starts.ptr[row]; e < starts.ptr[row + 1]; e++)
        sum += values.ptr[e] * b.ptr[columns.ptr[e] * width + j];
    *c = sum;
}

static void pose(problem *task) {
    int width = task->width = 64, rows = task->height = by_scale(task, 203, 10000, 250000);
    add_random_floats(task, VALUES, add_graph(task, STARTS, COLUMNS, rows), -1, 1);
    add_random_floats(task, B, rows * width, -1, 1);
    OUTPUT(FLOAT, C, rows * width);
}

static void solve(const job *work) {
    RUN(multiply, nam_gpu_xy(work->width, work->height), SLICE(int, STARTS), SLICE(int, COLUMNS), SLICE(float, VALUES),
        SLICE(float, B), CELLS(float, C), work->width);
}

BENCHMARK(spmm, 0, 1e-5, HELD_OUT);
