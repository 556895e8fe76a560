/* The gravity of every body on every other. A tile shares one batch of bodies at a time. */
#include "nbody.h"
#include "workload.h"

#include <math.h>

typedef struct {
    float x, y, z, mass;
} body;
NAM_TYPE(body);

static void attract(nam_float3 *pull, body self, body other) {
    float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
    float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
    float strength = other.mass * inverse * inverse * inverse;
    pull->x += dx * strength;
    pull->y += dy * strength;
    pull->z += dz * strength;
}

static NAM_IN_MODE void accelerate(const nam_space *space, nam_slice(body) bodies, nam_float3 *out,
                                   NAM_TILE body batch[TILE]) {
    body self = bodies.ptr[space->x];
    nam_float3 pull = {0, 0, 0};
    for (size_t first = 0; first < bodies.len; first += TILE) {
        batch[space->cell_x] = bodies.ptr[first + space->cell_x];
        nam_sync(space);
        for (int i = 0; i < TILE; i++) attract(&pull, self, batch[i]);
        nam_sync(space);
    }
    *out = pull;
}

static void pose(problem *task) {
    task->width = by_scale(task, 2, 32, 528) * TILE;
    add_random_floats(task, BODIES, task->width * 4, 0, 1);
    add_buffer(task, PULLS, ROLE_OUTPUT, ELEMENT_FLOAT, task->width * 3);
}

static void record(const job *work) {
    nam_run(work->queue, accelerate, nam_tiled(nam_gpu_x(work->width), TILE), SLICE(body, BODIES),
            DATA(nam_float3, PULLS), NAM_TILE_MEM);
}

static void direct(const job *work) {
    for (size_t i = 0; i < work->width; i++) {
        nam_float3 pull = {0, 0, 0};
        for (size_t j = 0; j < work->width; j++) attract(&pull, DATA(body, BODIES)[i], DATA(body, BODIES)[j]);
        DATA(nam_float3, PULLS)[i] = pull;
    }
}

WORKLOAD(nbody, .pose = pose, .record = record, .direct = direct, .tolerance = BY_MODE(0, 1e-4));
