/* Solves many small positive definite systems, one to a cell, by Cholesky's factorisation in a local array. */
#include "suite/kernel.h"

enum { MATRICES, RIGHT_SIDES, SOLUTIONS };
enum { MAX_ORDER = 12 };

KERNEL void solve_system(const nam_space *s, nam_slice(double) matrices, nam_slice(double) right_sides,
                         nam_slice_mut(double) solutions, int n) {
    int id = s->x;
    const double *a = matrices.ptr + id * n * n, *b = right_sides.ptr + id * n;
    double l[MAX_ORDER][MAX_ORDER], x[MAX_ORDER];
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++) {
            double sum = a[i * n + j];
            for (int k = 0; k < j; k++) sum -= l[i][k] * l[j][k];
            l[i][j] = i == j ? sqrt(sum) : sum / l[j][j];
        }
    }
    for (int i = 0; i < n; i++) {
        double sum = b[i];
        for (int k = 0; k < i; k++) sum -= l[i][k] * x[k];
        x[i] = sum / l[i][i];
    }
    for (int i = n - 1; i >= 0; i--) {
        double sum = x[i];
        for (int k = i + 1; k < n; k++) sum -= l[k][i] * x[k];
        x[i] = sum / l[i][i];
    }
    for (int i = 0; i < n; i++) solutions.ptr[id * n + i] = x[i];
}

/* Only the lower triangles count, and their diagonals dominate. */
static void pose(problem *task) {
    int count = task->width = by_scale(task, 301, 20000, 200000), n = task->height = 9;
    double *a = add_random_doubles(task, MATRICES, count * n * n, -1, 1);
    for (int row = 0; row < count * n; row++) a[row * n + row % n] += n + 1;
    add_random_doubles(task, RIGHT_SIDES, count * n, -1, 1);
    OUTPUT(DOUBLE, SOLUTIONS, count * n);
}

static void solve(const job *work) {
    RUN_UNCHECKED(solve_system, nam_gpu_x(work->width), SLICE(double, MATRICES), SLICE(double, RIGHT_SIDES),
                  SLICE_MUT(double, SOLUTIONS), work->height);
}

BENCHMARK(cholesky, 0, 1e-12, TUNING);
