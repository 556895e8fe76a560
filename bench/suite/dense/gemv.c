/* y = alpha A x + beta z for a tall matrix in row-major order, with a cell for each row. */
#include "suite/kernel.h"

enum { A, X, Z, Y };

KERNEL void multiply(const nam_space *s, nam_slice(float) a, nam_slice(float) x, const float *z, float *y, int n,
                     float alpha, float beta) {
    int row = s->x;
    float sum = 0;
    for (int j = 0; j < n; j++) sum += a.ptr[row * n + j] * x.ptr[j];
    *y = alpha * sum + beta * *z;
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 75, 1000, 1000), rows = task->height = by_scale(task, 301, 8000, 60000);
    add_random_floats(task, A, rows * n, -1, 1);
    add_random_floats(task, X, n, -1, 1);
    add_random_floats(task, Z, rows, -1, 1);
    OUTPUT(FLOAT, Y, rows);
}

static void solve(const job *work) {
    RUN(multiply, nam_gpu_x(work->height), SLICE(float, A), SLICE(float, X), CELLS(float, Z), CELLS(float, Y),
        work->width, 1.5f, 0.5f);
}

BENCHMARK(gemv, 0, 1e-5, TUNING);
