/* The OpenMP twin of nbody.c. */
#include "nbody.h"
#include "peers/twin.h"

#include <math.h>

typedef struct {
    float x, y, z, mass;
} body;

TWIN(nbody) {
    const body *bodies = DATA(body, BODIES);
    float *pulls = DATA(float, PULLS);
    size_t count = work->width;
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        float x = 0, y = 0, z = 0;
        for (size_t j = 0; j < count; j++) {
            float dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y, dz = bodies[j].z - bodies[i].z;
            float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            float strength = bodies[j].mass * inverse * inverse * inverse;
            x += dx * strength;
            y += dy * strength;
            z += dz * strength;
        }
        pulls[3 * i] = x;
        pulls[3 * i + 1] = y;
        pulls[3 * i + 2] = z;
    }
}
