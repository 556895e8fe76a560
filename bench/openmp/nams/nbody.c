/* All pairs, with a cell for each body. */
#include "twin.h"

#include "programs/nbody.c" // NOLINT(bugprone-suspicious-include)

typedef struct {
    float x, y, z;
} vector;

NAM_TYPE(body);
NAM_TYPE(vector);

static nam_vec(body) members;
static nam_vec(vector) forces;

static NAM void attract_body(const nam_space *s, int count, nam_slice(body) all, vector *pull) {
    body own = all.ptr[s->x];
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < count; j++) {
        float dx = all.ptr[j].x - own.x, dy = all.ptr[j].y - own.y, dz = all.ptr[j].z - own.z;
        float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
        float strength = all.ptr[j].mass * inverse * inverse * inverse;
        ax += dx * strength, ay += dy * strength, az += dz * strength;
    }
    *pull = (vector){ax, ay, az};
}

static void upload(void) { members = UPLOAD(body, bodies, n), forces = nam_vec_new(device, vector, n); }

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, attract_body, nam_gpu_x(n), n, members.slice, forces.cells);
    must(nam_flow_end(flow));
}

static void download(void) { must(nam_read(forces, (vector *)pulls)); }
