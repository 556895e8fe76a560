/* One long Fourier transform of doubles, by Stockham's method: a launch for each pass, with a table of twiddles. */
#include "suite/kernel.h"

enum { SIGNAL, TWIDDLES, EVEN, ODD };

typedef struct CUDA_ALIGNED(16) {
    double re, im;
} cdouble;
NAM_TYPE(cdouble);

HELPER cdouble times(cdouble a, cdouble b) {
    cdouble product = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    return product;
}

KERNEL void pass(const nam_space *s, nam_slice(cdouble) in, nam_slice(cdouble) twiddles, nam_slice_mut(cdouble) out,
                 int n, int span) {
    int j = s->x, k = j % span, to = j / span * 2 * span + k;
    cdouble a = in.ptr[j], b = times(in.ptr[j + n / 2], twiddles.ptr[k * (n / 2 / span)]);
    cdouble sum = {a.re + b.re, a.im + b.im}, difference = {a.re - b.re, a.im - b.im};
    out.ptr[to] = sum;
    out.ptr[to + span] = difference;
}

/* An even number of passes leaves the result in ODD. */
static void pose(problem *task) {
    int n = task->width = 1 << by_scale(task, 10, 18, 22);
    add_random_doubles(task, SIGNAL, 2 * n, -1, 1);
    cdouble *twiddles = INPUT(cdouble, TWIDDLES, n / 2);
    for (int k = 0; k < n / 2; k++) {
        twiddles[k].re = cos(2 * M_PI * k / n);
        twiddles[k].im = -sin(2 * M_PI * k / n);
    }
    SCRATCH(cdouble, EVEN, n);
    OUTPUT(DOUBLE, ODD, 2 * n);
}

static void solve(const job *work) {
    int n = work->width;
    for (int span = 1, from = SIGNAL; span < n; span *= 2) {
        int to = from == EVEN ? ODD : EVEN;
        RUN_UNCHECKED(pass, nam_gpu_x(n / 2), SLICE(cdouble, from), SLICE(cdouble, TWIDDLES), SLICE_MUT(cdouble, to), n,
                      span);
        from = to;
    }
}

/* gcc 12 fuses the product of complex numbers even under -ffp-contract=off. */
BENCHMARK(stockham, 1e-14, 1e-12, HELD_OUT);
