/* A radix-2 Fourier transform of each row of a matrix, in tile memory, with twiddle factors computed on the spot. */
#include "suite/kernel.h"

enum { SIGNAL, SPECTRUM };
enum { BITS = 9, N = 1 << BITS };

typedef struct CUDA_ALIGNED(8) {
    float re, im;
} cfloat;
NAM_TYPE(cfloat);

HELPER int reverse_bits(int i) {
    int reversed = 0;
    for (int bit = 0; bit < BITS; bit++) reversed |= (i >> bit & 1) << (BITS - 1 - bit);
    return reversed;
}

HELPER void butterfly(cfloat *row, int t, int half) {
    int k = t & (half - 1), i = 2 * (t - k) + k;
    float angle = -3.14159265f * k / half, c = cosf(angle), sn = sinf(angle);
    cfloat a = row[i], b = row[i + half], w = {b.re * c - b.im * sn, b.re * sn + b.im * c};
    row[i].re = a.re + w.re;
    row[i].im = a.im + w.im;
    row[i + half].re = a.re - w.re;
    row[i + half].im = a.im - w.im;
}

KERNEL void transform(const nam_space *s, nam_slice(cfloat) in, nam_slice_mut(cfloat) out) {
    NAM_TILE cfloat row[N];
    int t = s->cell_x, base = s->tile_x * N;
    for (int i = t; i < N; i += N / 2) row[reverse_bits(i)] = in.ptr[base + i];
    nam_sync(s);
    for (int half = 1; half < N; half *= 2) {
        butterfly(row, t, half);
        nam_sync(s);
    }
    for (int i = t; i < N; i += N / 2) out.ptr[base + i] = row[i];
}

static void pose(problem *task) {
    task->width = N;
    int rows = task->height = by_scale(task, 3, 500, 20000);
    add_random_floats(task, SIGNAL, 2 * N * rows, -1, 1);
    OUTPUT(FLOAT, SPECTRUM, 2 * N * rows);
}

static void solve(const job *work) {
    RUN_UNCHECKED(transform, nam_tiled(nam_gpu_x(work->height * N / 2), N / 2), SLICE(cfloat, SIGNAL),
                  SLICE_MUT(cfloat, SPECTRUM));
}

static void reference(const job *work) {
    for (size_t r = 0; r < work->height; r++) {
        cfloat *row = DATA(cfloat, SPECTRUM) + r * N;
        for (int i = 0; i < N; i++) row[reverse_bits(i)] = DATA(cfloat, SIGNAL)[r * N + i];
        for (int half = 1; half < N; half *= 2)
            for (int t = 0; t < N / 2; t++) butterfly(row, t, half);
    }
}

COLLECTIVE_BENCHMARK(fft_rows, 1e-6, 1e-4, TUNING);
