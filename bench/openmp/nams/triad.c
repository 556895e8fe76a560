/* The triad, with per-cell pointers. */
#include "twin.h"

#include "programs/triad.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(double) as, bs, cs;

static NAM void add_scaled(const nam_space *s, double *x, const double *y, const double *z, double scalar) {
    (void)s;
    *x = *y + scalar * *z;
}

static void upload(void) { as = UPLOAD(double, a, n), bs = UPLOAD(double, b, n), cs = UPLOAD(double, c, n); }

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, add_scaled, nam_gpu_x(n), as.cells, bs.cells, cs.cells, 0.4);
    must(nam_flow_end(flow));
}

static void download(void) { must(nam_read(as, a)); }
