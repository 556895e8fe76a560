/* All pairs of bodies in an array of structs, in OpenMP 4.0's way: `target` around a plain `parallel for`. */
#include "program.h"

typedef struct {
    float x, y, z, mass;
} body;

static int n;
static body *bodies;
static float *pulls;

static void attract(int count, const body *all, float *pull) {
    // host: parallel for
#pragma omp target
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < count; j++) {
            float dx = all[j].x - all[i].x, dy = all[j].y - all[i].y, dz = all[j].z - all[i].z;
            float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float strength = all[j].mass * inverse * inverse * inverse;
            ax += dx * strength, ay += dy * strength, az += dz * strength;
        }
        pull[3 * i] = ax, pull[3 * i + 1] = ay, pull[3 * i + 2] = az;
    }
}

static void prepare(void) {
    n = size_for(100, 2048, 8192);
    bodies = (body *)random_floats(4 * n, 0, 1), pulls = random_floats(3 * n, 0, 1);
#pragma omp target enter data map(to : bodies[0 : n]) map(alloc : pulls[0 : 3 * n])
}

static void step(void) { attract(n, bodies, pulls); }

static double result(void) {
#pragma omp target update from(pulls[0 : 3 * n])
    return sum_of_floats(pulls, 3 * n);
}

PROGRAM(nbody, 1e-6)
