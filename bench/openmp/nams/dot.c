/* The dot product from the algorithms. */
#include "twin.h"

#include "programs/dot.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(double) xs, ys, sum;

static void upload(void) { xs = UPLOAD(double, x, n), ys = UPLOAD(double, y, n), sum = nam_vec_new(device, double, 1); }

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_dot(flow, sum.slice_mut, xs.slice, ys.slice);
    must(nam_flow_end(flow));
    must(nam_read(sum, &total));
}

static void download(void) {}
