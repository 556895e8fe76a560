/* The vector operations, as nams in one flow. */
#include "twin.h"

#include "programs/vector_steps.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(float) states, slopes, trials;

static NAM void scale_element(const nam_space *s, float factor, const float *x, float *y) {
    (void)s;
    *y = factor * *x;
}

static NAM void add_elements(const nam_space *s, const float *x, float factor, const float *y, float *sum) {
    (void)s;
    *sum = *x + factor * *y;
}

static void upload(void) {
    states = UPLOAD(float, state, n), slopes = UPLOAD(float, slope, n), trials = UPLOAD(float, trial, n);
}

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, scale_element, nam_gpu_x(n), -0.01f, states.cells, slopes.cells);
    nam_run(flow, add_elements, nam_gpu_x(n), states.cells, 0.005f, slopes.cells, trials.cells);
    nam_run(flow, scale_element, nam_gpu_x(n), -0.01f, trials.cells, slopes.cells);
    nam_run(flow, add_elements, nam_gpu_x(n), states.cells, 0.01f, slopes.cells, states.cells);
    must(nam_flow_end(flow));
}

static void download(void) { must(nam_read(states, state)); }
