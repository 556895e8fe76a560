/* A step of the acoustic wave equation in three dimensions, eighth order in space, as in seismic imaging. */
#include "suite/kernel.h"

enum { NOW, BEFORE, VELOCITY, AFTER };
enum { RADIUS = 4 };

KERNEL void propagate(const nam_space *s, nam_slice(float) now, const float *before, const float *velocity,
                      float *after, int nx, int ny, int nz, float dt) {
    const float c[RADIUS + 1] = {-205.f / 72, 8.f / 5, -1.f / 5, 8.f / 315, -1.f / 560};
    int x = s->x, y = s->y, z = s->z;
    if (x < RADIUS || x >= nx - RADIUS || y < RADIUS || y >= ny - RADIUS || z < RADIUS || z >= nz - RADIUS) {
        *after = 0;
        return;
    }
    const float *p = now.ptr;
    int i = (z * ny + y) * nx + x;
    float laplacian = 3 * c[0] * p[i];
    for (int r = 1; r <= RADIUS; r++)
        laplacian +=
            c[r] * (p[i + r] + p[i - r] + p[i + r * nx] + p[i - r * nx] + p[i + r * nx * ny] + p[i - r * nx * ny]);
    *after = 2 * p[i] - *before + *velocity * *velocity * dt * dt * laplacian;
}

static void pose(problem *task) {
    int side = task->width = task->height = by_scale(task, 21, 140, 320);
    int n = side * side * (task->depth = by_scale(task, 13, 100, 200));
    add_random_floats(task, NOW, n, -1, 1);
    add_random_floats(task, BEFORE, n, -1, 1);
    add_random_floats(task, VELOCITY, n, 1.5f, 4.5f);
    OUTPUT(FLOAT, AFTER, n);
}

static void solve(const job *work) {
    int nx = work->width, ny = work->height, nz = work->depth;
    RUN(propagate, nam_gpu_xyz(nx, ny, nz), SLICE(float, NOW), CELLS(float, BEFORE), CELLS(float, VELOCITY),
        CELLS(float, AFTER), nx, ny, nz, 0.1f);
}

BENCHMARK(wave, 0, 1e-5, TUNING);
