/* STREAM's triad on resident arrays, with `simd` as gcc's users write it. */
#include "program.h"

static int n;
static double *a, *b, *c;

static void triad(int count, double *x, const double *y, const double *z, double scalar) {
    // host: parallel for simd
#pragma omp target teams distribute parallel for simd
    for (int i = 0; i < count; i++) x[i] = y[i] + scalar * z[i];
}

static void prepare(void) {
    n = size_for(1000, 1 << 23, 1 << 26);
    a = random_doubles(n, 0, 1), b = random_doubles(n, 0, 1), c = random_doubles(n, 0, 1);
#pragma omp target enter data map(alloc : a[0 : n]) map(to : b[0 : n], c[0 : n])
}

static void step(void) { triad(n, a, b, c, 0.4); }

static double result(void) {
#pragma omp target update from(a[0 : n])
    return sum_of_doubles(a, n);
}

PROGRAM(triad, 0)
