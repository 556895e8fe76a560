/* The textbook product, with a cell for each element. */
#include "twin.h"

#include <string.h>

/* These are in the offload runtime, which is not linked. */
#define omp_target_alloc(bytes, device) malloc(bytes)
#define omp_target_memcpy(to, from, bytes, ...) memcpy(to, from, bytes)

#include "programs/matmul.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(float) as, bs, cs;

static NAM void multiply_element(const nam_space *s, int size, nam_slice(float) a, nam_slice(float) b, float *c) {
    int i = s->y, j = s->x;
    float sum = 0;
    for (int k = 0; k < size; k++) sum += a.ptr[i * size + k] * b.ptr[k * size + j];
    *c = sum;
}

static void upload(void) {
    as = UPLOAD(float, left, n *n), bs = UPLOAD(float, right, n *n), cs = UPLOAD(float, product, n *n);
}

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, multiply_element, nam_gpu_xy(n, n), n, as.slice, bs.slice, cs.cells);
    must(nam_flow_end(flow));
}

static void download(void) { must(nam_read(cs, product)); }
