/* The prices, with per-cell pointers. */
#include "twin.h"

#include "programs/options.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(float) inputs[3], outputs;

static NAM void price_option(const nam_space *s, const float *spot, const float *strike, const float *time,
                             float *price) {
    (void)s;
    *price = call_price(*spot, *strike, *time, 0.02f, 0.3f);
}

static void upload(void) {
    inputs[0] = UPLOAD(float, spots, n), inputs[1] = UPLOAD(float, strikes, n), inputs[2] = UPLOAD(float, years, n);
    outputs = UPLOAD(float, prices, n);
}

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, price_option, nam_gpu_x(n), inputs[0].cells, inputs[1].cells, inputs[2].cells, outputs.cells);
    must(nam_flow_end(flow));
}

static void download(void) { must(nam_read(outputs, prices)); }
