/* A finite-volume step of Euler's equations on an unstructured mesh of triangles, with Rusanov's flux. */
#include "suite/kernel.h"

enum { ELEMENTS, STATES, NEXT };

typedef struct {
    double rho, mx, my, energy;
} state;
NAM_TYPE(state);

typedef struct {
    int neighbour[3]; /* negative at a wall */
    double nx[3], ny[3], area;
} triangle;

HELPER double pressure(state u) { return 0.4 * (u.energy - 0.5 * (u.mx * u.mx + u.my * u.my) / u.rho); }

HELPER state flux(state u, double nx, double ny, double *speed) {
    double p = pressure(u), vn = (u.mx * nx + u.my * ny) / u.rho;
    *speed = fabs(vn) + sqrt(1.4 * p / u.rho * (nx * nx + ny * ny));
    state f = {u.rho * vn, u.mx * vn + p * nx, u.my * vn + p * ny, (u.energy + p) * vn};
    return f;
}

KERNEL void advance(const nam_space *s, const triangle *t, nam_slice(state) states, state *next, double dt) {
    state u = states.ptr[s->x], net = {0, 0, 0, 0};
    for (int face = 0; face < 3; face++) {
        double nx = t->nx[face], ny = t->ny[face], left, right;
        if (t->neighbour[face] < 0) {
            net.mx += pressure(u) * nx;
            net.my += pressure(u) * ny;
            continue;
        }
        state v = states.ptr[t->neighbour[face]], f = flux(u, nx, ny, &left), g = flux(v, nx, ny, &right);
        double speed = fmax(left, right);
        net.rho += 0.5 * (f.rho + g.rho - speed * (v.rho - u.rho));
        net.mx += 0.5 * (f.mx + g.mx - speed * (v.mx - u.mx));
        net.my += 0.5 * (f.my + g.my - speed * (v.my - u.my));
        net.energy += 0.5 * (f.energy + g.energy - speed * (v.energy - u.energy));
    }
    double k = dt / t->area;
    next->rho = u.rho - k * net.rho;
    next->mx = u.mx - k * net.mx;
    next->my = u.my - k * net.my;
    next->energy = u.energy - k * net.energy;
}

/* Rows of triangles that point up and down in turn. */
static void pose(problem *task) {
    int row = by_scale(task, 31, 401, 1501), n = task->width = row * row;
    triangle *mesh = INPUT(triangle, ELEMENTS, n);
    state *states = INPUT(state, STATES, n);
    for (int i = 0; i < n; i++) {
        int up = i % 2 ? 1 : -1, across = i + up * row;
        triangle t = {{i % row ? i - 1 : -1, (i + 1) % row ? i + 1 : -1, across < n ? across : -1},
                      {-0.866, 0.866, 0},
                      {-0.5 * up, -0.5 * up, 1.0 * up},
                      0.433};
        state u = {random_real(task, 1, 2), random_real(task, -0.5, 0.5), random_real(task, -0.5, 0.5),
                   random_real(task, 2, 3)};
        mesh[i] = t;
        states[i] = u;
    }
    OUTPUT(DOUBLE, NEXT, 4 * n);
}

static void solve(const job *work) {
    RUN(advance, nam_gpu_x(work->width), CELLS(triangle, ELEMENTS), SLICE(state, STATES), CELLS(state, NEXT), 0.02);
}

BENCHMARK(euler, 0, 1e-12, TUNING);
