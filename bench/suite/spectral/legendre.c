/* The Legendre stage of a spherical harmonic synthesis: a cell for each latitude, order and level sums over the
 * degrees, with the functions from their three-term recurrence. */
#include "suite/kernel.h"

enum { SINES, RECURRENCE, SPECTRUM, FOURIER };

typedef struct CUDA_ALIGNED(16) {
    double re, im;
} cdouble;
NAM_TYPE(cdouble);

/* P(l, m) = a x P(l - 1, m) - b P(l - 2, m), except that P(m, m) = a sqrt(1 - x^2) P(m - 1, m - 1). */
typedef struct CUDA_ALIGNED(16) {
    double a, b;
} factors;
NAM_TYPE(factors);

/* The place of degree l and order m in a triangle that is packed by orders. */
HELPER int packed(int l, int m, int degrees) { return m * (2 * degrees - m - 1) / 2 + l; }

KERNEL void synthesise(const nam_space *s, nam_slice(double) sines, nam_slice(factors) recurrence,
                       nam_slice(cdouble) spectrum, cdouble *fourier, int degrees) {
    int m = s->y, level = s->z;
    const cdouble *c = spectrum.ptr + level * (degrees * (degrees + 1) / 2);
    double x = sines.ptr[s->x], cosine = sqrt(1 - x * x), p = sqrt(0.5), previous = 0;
    for (int k = 1; k <= m; k++) {
        p *= recurrence.ptr[packed(k, k, degrees)].a * cosine;
        if (p < 1e-250) { /* High orders vanish near the poles. */
            fourier->re = fourier->im = 0;
            return;
        }
    }
    int base = packed(0, m, degrees);
    cdouble sum = {p * c[base + m].re, p * c[base + m].im};
    for (int l = m + 1; l < degrees; l++) {
        factors f = recurrence.ptr[base + l];
        double next = f.a * x * p - f.b * previous;
        previous = p;
        p = next;
        sum.re += p * c[base + l].re;
        sum.im += p * c[base + l].im;
    }
    *fourier = sum;
}

static void pose(problem *task) {
    int degrees = task->height = by_scale(task, 14, 86, 426), latitudes = task->width = by_scale(task, 22, 128, 640);
    int levels = task->depth = by_scale(task, 2, 4, 16), terms = degrees * (degrees + 1) / 2;
    double *sines = INPUT(double, SINES, latitudes);
    for (int j = 0; j < latitudes; j++) sines[j] = cos(3.141592653589793 * (j + 0.5) / latitudes);
    factors *f = INPUT(factors, RECURRENCE, terms);
    for (int m = 0; m < degrees; m++) {
        for (int l = m; l < degrees; l++, f++) {
            f->a = l > m ? sqrt((4.0 * l * l - 1) / (l * l - m * m)) : sqrt(1 + 0.5 / imax(m, 1));
            f->b = l > m + 1 ? f->a / f[-1].a : 0;
        }
    }
    add_random_doubles(task, SPECTRUM, 2 * terms * levels, -1, 1);
    OUTPUT(DOUBLE, FOURIER, 2 * latitudes * degrees * levels);
}

static void solve(const job *work) {
    RUN(synthesise, nam_gpu_xyz(work->width, work->height, work->depth), SLICE(double, SINES),
        SLICE(factors, RECURRENCE), SLICE(cdouble, SPECTRUM), CELLS(cdouble, FOURIER), work->height);
}

BENCHMARK(legendre, 0, 1e-11, HELD_OUT);
