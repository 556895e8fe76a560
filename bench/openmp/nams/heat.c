/* The stencil, over the inner points. */
#include "twin.h"

#include "programs/heat.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(float) cubes[2];

static NAM void diffuse_point(const nam_space *s, int side, nam_slice(float) from, nam_slice_mut(float) to) {
    int at = ((s->z + 1) * side + s->y + 1) * side + s->x + 1, layer = side * side;
    const float *u = from.ptr;
    to.ptr[at] =
        0.4f * u[at] + 0.1f * (u[at - 1] + u[at + 1] + u[at - side] + u[at + side] + u[at - layer] + u[at + layer]);
}

static void upload(void) { cubes[0] = UPLOAD(float, cube, n *n *n), cubes[1] = UPLOAD(float, next, n *n *n); }

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    for (int i = 0; i < 2; i++)
        nam_run_unchecked(flow, diffuse_point, nam_gpu_xyz(n - 2, n - 2, n - 2), n, cubes[i].slice,
                          cubes[!i].slice_mut);
    must(nam_flow_end(flow));
}

static void download(void) { must(nam_read(cubes[0], cube)); }
