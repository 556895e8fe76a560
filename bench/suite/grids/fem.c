/* Applies the Laplacian of linear finite elements without a matrix: each triangle adds to its nodes atomically. */
#include "suite/kernel.h"

enum { TRIANGLES, NODES, U, RESIDUAL };

typedef struct CUDA_ALIGNED(16) {
    double x, y;
} point;
NAM_TYPE(point);

typedef struct {
    int node[3];
} triangle;

KERNEL void assemble(const nam_space *s, const triangle *t, nam_slice(point) nodes, nam_slice(double) u,
                     nam_slice_atomic(double) residual) {
    (void)s;
    double b[3], c[3];
    for (int i = 0; i < 3; i++) {
        point p = nodes.ptr[t->node[(i + 1) % 3]], q = nodes.ptr[t->node[(i + 2) % 3]];
        b[i] = p.y - q.y;
        c[i] = q.x - p.x;
    }
    double area = 0.5 * fabs(b[0] * c[1] - b[1] * c[0]);
    for (int i = 0; i < 3; i++) {
        double sum = 0;
        for (int j = 0; j < 3; j++) sum += (b[i] * b[j] + c[i] * c[j]) / (4 * area) * u.ptr[t->node[j]];
        atomic_add(&residual.ptr[t->node[i]], sum);
    }
}

/* A jittered lattice, with each square cut in two. */
static void pose(problem *task) {
    int side = by_scale(task, 20, 300, 2000), n = side * side;
    triangle *t = INPUT(triangle, TRIANGLES, task->width = 2 * (side - 1) * (side - 1));
    point *nodes = INPUT(point, NODES, n);
    for (int i = 0; i < n; i++) {
        int x = i % side, y = i / side;
        nodes[i].x = x + random_real(task, -0.2, 0.2);
        nodes[i].y = y + random_real(task, -0.2, 0.2);
        if (x == side - 1 || y == side - 1) continue;
        triangle lower = {{i, i + 1, i + side}}, upper = {{i + 1, i + side + 1, i + side}};
        *t++ = lower;
        *t++ = upper;
    }
    add_random_doubles(task, U, n, -1, 1);
    OUTPUT(DOUBLE, RESIDUAL, n);
}

static void solve(const job *work) {
    CLEAR(RESIDUAL);
    RUN(assemble, nam_gpu_x(work->width), CELLS(triangle, TRIANGLES), SLICE(point, NODES), SLICE(double, U),
        SLICE_ATOMIC(double, RESIDUAL));
}

BENCHMARK(fem, 1e-13, 1e-12, TUNING);
