/* The density of smoothed-particle hydrodynamics: each particle searches the 27 bins around it, with a cubic spline. */
#include "suite/kernel.h"

enum { PARTICLES, STARTS, DENSITY };

typedef struct CUDA_ALIGNED(16) {
    float x, y, z, mass;
} particle;
NAM_TYPE(particle);

HELPER float spline(float q) {
    if (q < 0.5f) return 1 - 6 * q * q * (1 - q);
    return 2 * (1 - q) * (1 - q) * (1 - q);
}

KERNEL void sum_density(const nam_space *s, nam_slice(particle) particles, nam_slice(int) starts, float *density,
                        int bins, float h) {
    particle p = particles.ptr[s->x];
    int bx = (int)(p.x / h), by = (int)(p.y / h), bz = (int)(p.z / h);
    float sum = 0;
    for (int z = bz - 1; z <= bz + 1; z++) {
        for (int y = by - 1; y <= by + 1; y++) {
            for (int x = bx - 1; x <= bx + 1; x++) {
                if (x < 0 || y < 0 || z < 0 || x >= bins || y >= bins || z >= bins) continue;
                int bin = (z * bins + y) * bins + x;
                for (int j = starts.ptr[bin]; j < starts.ptr[bin + 1]; j++) {
                    particle q = particles.ptr[j];
                    float dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z, r2 = dx * dx + dy * dy + dz * dz;
                    if (r2 < h * h) sum += q.mass * spline(sqrtf(r2) / h);
                }
            }
        }
    }
    *density = sum * 8 / (3.14159265f * h * h * h);
}

static const float radius = 0.1f;

static void pose(problem *task) {
    int bins = task->height = by_scale(task, 4, 12, 50), n = bins * bins * bins;
    int *starts = INPUT(int, STARTS, n + 1);
    starts[0] = 0;
    for (int bin = 0; bin < n; bin++) starts[bin + 1] = starts[bin] + 4 + random_below(task, 9);
    particle *p =
        (particle *)add_random_floats(task, PARTICLES, 4 * (task->width = starts[n]), 0.001f, 0.999f * radius);
    for (int bin = 0; bin < n; bin++) {
        int x = bin % bins, y = bin / bins % bins, z = bin / bins / bins;
        for (int j = starts[bin]; j < starts[bin + 1]; j++)
            p[j].x += x * radius, p[j].y += y * radius, p[j].z += z * radius;
    }
    OUTPUT(FLOAT, DENSITY, task->width);
}

static void solve(const job *work) {
    RUN(sum_density, nam_gpu_x(work->width), SLICE(particle, PARTICLES), SLICE(int, STARTS), CELLS(float, DENSITY),
        work->height, radius);
}

BENCHMARK(sph, 0, 1e-5, HELD_OUT);
