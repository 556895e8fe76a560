/* Semi-Lagrangian advection of smoke in a box: trace the flow back by the midpoint rule, and interpolate trilinearly.
 */
#include "suite/kernel.h"

enum { U, V, W, BEFORE, AFTER };

typedef struct {
    int nx, ny, nz;
} grid;

HELPER float blend(float a, float b, float t) { return a + t * (b - a); }

HELPER float sample(const float *field, grid g, float x, float y, float z) {
    x = fminf(fmaxf(x, 0), g.nx - 1);
    y = fminf(fmaxf(y, 0), g.ny - 1);
    z = fminf(fmaxf(z, 0), g.nz - 1);
    int i = imin((int)x, g.nx - 2), j = imin((int)y, g.ny - 2), k = imin((int)z, g.nz - 2);
    float fx = x - i, fy = y - j, fz = z - k;
    const float *low = field + (k * g.ny + j) * g.nx + i, *high = low + g.nx * g.ny;
    float below = blend(blend(low[0], low[1], fx), blend(low[g.nx], low[g.nx + 1], fx), fy);
    float above = blend(blend(high[0], high[1], fx), blend(high[g.nx], high[g.nx + 1], fx), fy);
    return blend(below, above, fz);
}

KERNEL void advect(const nam_space *s, nam_slice(float) u, nam_slice(float) v, nam_slice(float) w,
                   nam_slice(float) before, float *after, grid g, float dt) {
    int i = s->x, j = s->y, k = s->z, at = (k * g.ny + j) * g.nx + i;
    float mx = i - 0.5f * dt * u.ptr[at], my = j - 0.5f * dt * v.ptr[at], mz = k - 0.5f * dt * w.ptr[at];
    float x = i - dt * sample(u.ptr, g, mx, my, mz);
    float y = j - dt * sample(v.ptr, g, mx, my, mz);
    float z = k - dt * sample(w.ptr, g, mx, my, mz);
    *after = sample(before.ptr, g, x, y, z);
}

/* The flow is a rising vortex, with some turbulence. */
static void pose(problem *task) {
    int nx = task->width = by_scale(task, 19, 64, 256), ny = task->height = by_scale(task, 11, 60, 256);
    int nz = task->depth = by_scale(task, 5, 40, 200), n = nx * ny * nz;
    float *u = add_random_floats(task, U, n, -0.1f, 0.1f), *v = add_random_floats(task, V, n, -0.1f, 0.1f);
    add_random_floats(task, W, n, 0.4f, 0.6f);
    for (int row = 0; row < ny * nz; row++) {
        for (int i = 0; i < nx; i++) {
            u[row * nx + i] += 1 - 2.0f * (row % ny) / ny;
            v[row * nx + i] += 2.0f * i / nx - 1;
        }
    }
    add_random_floats(task, BEFORE, n, 0, 1);
    OUTPUT(FLOAT, AFTER, n);
}

static void solve(const job *work) {
    grid g = {(int)work->width, (int)work->height, (int)work->depth};
    RUN(advect, nam_gpu_xyz(g.nx, g.ny, g.nz), SLICE(float, U), SLICE(float, V), SLICE(float, W), SLICE(float, BEFORE),
        CELLS(float, AFTER), g, 2.5f);
}

BENCHMARK(advection, 0, 1e-4, HELD_OUT);
