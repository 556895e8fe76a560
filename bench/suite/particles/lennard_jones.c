/* Lennard-Jones forces from neighbour lists, with a cut-off and the nearest periodic image. */
#include "suite/kernel.h"

enum { POSITIONS, COUNTS, NEIGHBOURS, FORCES };
enum { MAX_NEIGHBOURS = 56 };

typedef struct {
    double x, y, z;
} vector;
NAM_TYPE(vector);

HELPER double nearest_image(double d, double box) { return d - box * rint(d / box); }

KERNEL void sum_forces(const nam_space *s, nam_slice(vector) positions, const int *count, nam_slice(int) neighbours,
                       vector *force, int n, double box, double cutoff) {
    int i = s->x;
    vector p = positions.ptr[i], f = {0, 0, 0};
    for (int k = 0; k < *count; k++) {
        vector q = positions.ptr[neighbours.ptr[k * n + i]];
        double dx = nearest_image(p.x - q.x, box), dy = nearest_image(p.y - q.y, box),
               dz = nearest_image(p.z - q.z, box);
        double r2 = dx * dx + dy * dy + dz * dz;
        if (r2 > cutoff * cutoff) continue;
        double inverse2 = 1 / r2, inverse6 = inverse2 * inverse2 * inverse2;
        double strength = 24 * inverse6 * (2 * inverse6 - 1) * inverse2;
        f.x += strength * dx;
        f.y += strength * dy;
        f.z += strength * dz;
    }
    *force = f;
}

/* A jittered cubic lattice. A list has most of the sites within two shells. */
static void pose(problem *task) {
    int side = task->height = by_scale(task, 7, 28, 80), n = task->width = side * side * side;
    vector *p = (vector *)add_random_doubles(task, POSITIONS, 3 * n, -0.1, 0.1);
    int *counts = INPUT(int, COUNTS, n), *neighbours = INPUT(int, NEIGHBOURS, MAX_NEIGHBOURS *n);
    memset(neighbours, 0, sizeof(int) * MAX_NEIGHBOURS * n);
    for (int i = 0; i < n; i++) {
        int x = i % side, y = i / side % side, z = i / side / side;
        p[i].x += x, p[i].y += y, p[i].z += z;
        counts[i] = 0;
        for (int site = 0; site < 125; site++) {
            int a = site % 5 - 2, b = site / 5 % 5 - 2, c = site / 25 - 2, r2 = a * a + b * b + c * c;
            if (r2 == 0 || r2 > 5 || (r2 == 5 && random_below(task, 4) == 0)) continue;
            neighbours[counts[i]++ * n + i] =
                ((z + c + side) % side * side + (y + b + side) % side) * side + (x + a + side) % side;
        }
    }
    OUTPUT(DOUBLE, FORCES, 3 * n);
}

static void solve(const job *work) {
    RUN(sum_forces, nam_gpu_x(work->width), SLICE(vector, POSITIONS), CELLS(int, COUNTS), SLICE(int, NEIGHBOURS),
        CELLS(vector, FORCES), work->width, work->height, 2.1);
}

BENCHMARK(lennard_jones, 0, 1e-11, TUNING);
