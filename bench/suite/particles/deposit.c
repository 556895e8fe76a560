/* Spreads the particles' charges over a periodic grid by the cloud-in-cell rule: eight atomic additions for each. */
#include "suite/kernel.h"

enum { X, Y, Z, CHARGE, DENSITY };

KERNEL void spread(const nam_space *s, const float *x, const float *y, const float *z, const float *charge,
                   nam_slice_atomic(float) density, int n, float spacing) {
    (void)s;
    float gx = *x / spacing, gy = *y / spacing, gz = *z / spacing;
    int i = (int)floorf(gx), j = (int)floorf(gy), k = (int)floorf(gz);
    float fx = gx - i, fy = gy - j, fz = gz - k;
    for (int c = 0; c < 2; c++) {
        for (int b = 0; b < 2; b++) {
            for (int a = 0; a < 2; a++) {
                float weight = (a ? fx : 1 - fx) * (b ? fy : 1 - fy) * (c ? fz : 1 - fz);
                atomic_add(&density.ptr[((k + c) % n * n + (j + b) % n) * n + (i + a) % n], *charge * weight);
            }
        }
    }
}

/* The particles were sorted by cell a while ago, and have drifted. The box has side 1. */
static void pose(problem *task) {
    enum { PER_CELL = 8 };
    int n = task->height = by_scale(task, 6, 24, 96), count = task->width = PER_CELL * n * n * n;
    for (int axis = 0, stride = PER_CELL; axis < 3; axis++, stride *= n) {
        float *r = add_random_floats(task, X + axis, count, 0, 2);
        for (int p = 0; p < count; p++) r[p] = fmodf((r[p] + (float)(p / stride % n)) / n, 1);
    }
    add_random_floats(task, CHARGE, count, 0.5f, 1.5f);
    OUTPUT(FLOAT, DENSITY, n * n * n);
}

static void solve(const job *work) {
    int n = work->height;
    CLEAR(DENSITY);
    RUN(spread, nam_gpu_x(work->width), CELLS(float, X), CELLS(float, Y), CELLS(float, Z), CELLS(float, CHARGE),
        SLICE_ATOMIC(float, DENSITY), n, 1.0f / n);
}

BENCHMARK(deposit, 1e-6, 1e-4, TUNING);
