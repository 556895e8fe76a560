/* The first steps of an LU factorisation in place, without pivoting: two launches for each column. */
#include "suite/kernel.h"

enum { MATRIX, FACTORS };
enum { STEPS = 16 };

KERNEL void scale_column(const nam_space *s, nam_slice_mut(double) a, int n, int k) {
    int i = k + 1 + (int)s->x;
    a.ptr[i * n + k] /= a.ptr[k * n + k];
}

KERNEL void eliminate(const nam_space *s, nam_slice_mut(double) a, int n, int k) {
    int i = k + 1 + (int)s->y, j = k + 1 + (int)s->x;
    a.ptr[i * n + j] -= a.ptr[i * n + k] * a.ptr[k * n + j];
}

static void pose(problem *task) {
    int n = task->width = task->height = by_scale(task, 45, 700, 3000);
    double *a = add_random_doubles(task, MATRIX, n * n, -1, 1);
    for (int i = 0; i < n; i++) a[i * n + i] += STEPS;
    OUTPUT(DOUBLE, FACTORS, n * n);
}

static void solve(const job *work) {
    int n = work->width;
    COPY(FACTORS, MATRIX);
    for (int k = 0; k < STEPS; k++) {
        RUN_UNCHECKED(scale_column, nam_gpu_x(n - k - 1), SLICE_MUT(double, FACTORS), n, k);
        RUN_UNCHECKED(eliminate, nam_gpu_xy(n - k - 1, n - k - 1), SLICE_MUT(double, FACTORS), n, k);
    }
}

BENCHMARK(lu, 0, 1e-12, HELD_OUT);
