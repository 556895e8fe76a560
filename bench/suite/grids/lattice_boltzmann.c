/* Two steps of a D2Q9 lattice Boltzmann fluid on a periodic grid with obstacles: pull, then collide or bounce back. */
#include "suite/kernel.h"

enum { SOLID, START, MIDDLE, END };
enum { Q = 9 };

KERNEL void step(const nam_space *s, const uint8_t *solid, nam_slice(float) from, nam_slice_mut(float) to, int nx,
                 int ny, float omega) {
    const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    const float weight[Q] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};
    int x = s->x, y = s->y;
    float f[Q], rho = 0, ux = 0, uy = 0;
    for (int q = 0; q < Q; q++) {
        int xs = (x - cx[q] + nx) % nx, ys = (y - cy[q] + ny) % ny;
        f[q] = from.ptr[(q * ny + ys) * nx + xs];
        rho += f[q];
        ux += cx[q] * f[q];
        uy += cy[q] * f[q];
    }
    if (*solid) {
        for (int q = 0; q < Q; q++) to.ptr[(q * ny + y) * nx + x] = f[opposite[q]];
        return;
    }
    ux /= rho;
    uy /= rho;
    for (int q = 0; q < Q; q++) {
        float cu = 3 * (cx[q] * ux + cy[q] * uy);
        float equilibrium = weight[q] * rho * (1 + cu + 0.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
        to.ptr[(q * ny + y) * nx + x] = f[q] + omega * (equilibrium - f[q]);
    }
}

static void pose(problem *task) {
    int nx = task->width = by_scale(task, 50, 600, 2400), ny = task->height = by_scale(task, 21, 300, 1200);
    uint8_t *solid = INPUT(uint8_t, SOLID, nx *ny);
    for (int i = 0; i < nx * ny; i++) solid[i] = i % nx % 100 < 15 && i / nx % 100 < 15;
    add_random_floats(task, START, Q * nx * ny, 0.1f, 0.12f);
    SCRATCH(float, MIDDLE, Q *nx *ny);
    OUTPUT(FLOAT, END, Q * nx * ny);
}

static void solve(const job *work) {
    int nx = work->width, ny = work->height;
    for (int from = START; from < END; from++)
        RUN_UNCHECKED(step, nam_gpu_xy(nx, ny), CELLS(uint8_t, SOLID), SLICE(float, from), SLICE_MUT(float, from + 1),
                      nx, ny, 1.7f);
}

BENCHMARK(lattice_boltzmann, 0, 1e-5, HELD_OUT);
