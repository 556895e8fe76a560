/* The OpenCL twin of nbody.c. */
#include "peers/opencl.h"

#include "nbody.h"

#ifdef DEVICE_SIDE
typedef struct {
    float x, y, z, mass;
} body;

kernel void accelerate(global const body *restrict bodies, global float *restrict pulls) {
    local body batch[TILE];
    size_t own = get_global_id(0), cell = get_local_id(0);
    body self = bodies[own];
    float x = 0, y = 0, z = 0;
    for (size_t first = 0; first < get_global_size(0); first += TILE) {
        batch[cell] = bodies[first + cell];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; i++) {
            float dx = batch[i].x - self.x, dy = batch[i].y - self.y, dz = batch[i].z - self.z;
            float inverse = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
            float strength = batch[i].mass * inverse * inverse * inverse;
            x += dx * strength;
            y += dy * strength;
            z += dz * strength;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    pulls[3 * own] = x;
    pulls[3 * own + 1] = y;
    pulls[3 * own + 2] = z;
}
#else
TWIN(nbody) { LAUNCH(accelerate, ((range){{work->width}, {TILE}}), BUFFER(BODIES), BUFFER(PULLS)); }
#endif
