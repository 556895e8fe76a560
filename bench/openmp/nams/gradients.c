/* Conjugate gradients. Each tile leaves its part of a sum, and nam_reduce adds the parts. */
#include "twin.h"

#include "programs/gradients.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(double) bs, xs, rs, ps, qs, parts, sum;

static NAM void start(const nam_space *s, const double *b, double *x, double *r, double *p, NAM_PER_TILE double *part) {
    *x = 0, *r = *p = *b;
    *part = nam_tile_reduce(s, NAM_SUM, *b * *b);
}

static NAM void apply(const nam_space *s, nam_slice(double) p, double *q, NAM_PER_TILE double *part) {
    double term = 0;
    if (nam_in_bounds(s)) {
        size_t i = s->x;
        *q = 2.1 * p.ptr[i] - (i > 0 ? p.ptr[i - 1] : 0) - (i < p.len - 1 ? p.ptr[i + 1] : 0);
        term = p.ptr[i] * *q;
    }
    *part = nam_tile_reduce(s, NAM_SUM, term);
}

static NAM void descend(const nam_space *s, double alpha, const double *p, const double *q, double *x, double *r,
                        NAM_PER_TILE double *part) {
    *x += alpha * *p;
    *r -= alpha * *q;
    *part = nam_tile_reduce(s, NAM_SUM, *r * *r);
}

static NAM void turn(const nam_space *s, double beta, const double *r, double *p) {
    (void)s;
    *p = *r + beta * *p;
}

static void upload(void) {
    bs = UPLOAD(double, source, n), xs = UPLOAD(double, solution, n), rs = UPLOAD(double, residual, n);
    ps = UPLOAD(double, direction, n), qs = UPLOAD(double, image, n);
    parts = nam_vec_new(device, double, (n + TILE - 1) / TILE), sum = nam_vec_new(device, double, 1);
}

static void run(void) {
    nam_space space = nam_tiled(nam_gpu_x(n), TILE);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, start, space, bs.cells, xs.cells, rs.cells, ps.cells, parts.cells);
    double norm = finish_reduction(flow, NAM_SUM, parts, sum);
    flow = nam_flow_begin(device);
    for (int k = 0; k < STEPS; k++) {
        nam_run(flow, apply, space, ps.slice, qs.cells, parts.cells);
        double alpha = norm / finish_reduction(flow, NAM_SUM, parts, sum);
        flow = nam_flow_begin(device);
        nam_run(flow, descend, space, alpha, ps.cells, qs.cells, xs.cells, rs.cells, parts.cells);
        double next_norm = finish_reduction(flow, NAM_SUM, parts, sum);
        flow = nam_flow_begin(device);
        nam_run(flow, turn, nam_gpu_x(n), next_norm / norm, rs.cells, ps.cells);
        norm = next_norm;
    }
    must(nam_flow_end(flow));
}

static void download(void) { must(nam_read(xs, solution)); }
