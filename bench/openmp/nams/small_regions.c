/* The small regions, as dispatches in one flow. */
#include "twin.h"

#include "programs/small_regions.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(double) lines[2];

static NAM void smooth_point(const nam_space *s, nam_slice(double) u, double *v) {
    *v = 0.25 * u.ptr[s->x] + 0.5 * u.ptr[s->x + 1] + 0.25 * u.ptr[s->x + 2];
}

static void upload(void) { lines[0] = UPLOAD(double, line, N), lines[1] = UPLOAD(double, next, N); }

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    for (int i = 0, regions = size_for(10, REGIONS, REGIONS); i < regions; i++)
        nam_run(flow, smooth_point, nam_gpu_x(N - 2), lines[i % 2].slice, lines[1 - i % 2].cells + 1);
    must(nam_flow_end(flow));
}

static void download(void) { must(nam_read(lines[0], line)); }
