/* The histogram, with atomics. */
#include "twin.h"

#include "programs/histogram.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(int) keys, counts;

static NAM void count_key(const nam_space *s, const int *key, nam_slice_atomic(int) count) {
    (void)s;
    atomic_fetch_add_explicit(&count.ptr[*key], 1, memory_order_relaxed);
}

static void upload(void) { keys = UPLOAD(int, samples, n), counts = UPLOAD(int, bins, BINS); }

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_fill(flow, counts.slice_mut, 0);
    nam_run(flow, count_key, nam_gpu_x(n), keys.cells, counts.slice_atomic);
    must(nam_flow_end(flow));
    must(nam_read(counts, bins));
}

static void download(void) {}
