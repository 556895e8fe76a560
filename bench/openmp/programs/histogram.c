/* A histogram with `atomic`, whose bins go to the device and back each time. */
#include "program.h"

enum { BINS = 1024 };

static int n, *samples, bins[BINS];

static void prepare(void) {
    n = size_for(1000, 1 << 20, 1 << 25);
    samples = random_ints(n, 0, BINS);
#pragma omp target enter data map(to : samples[0 : n])
}

static void step(void) {
    for (int bin = 0; bin < BINS; bin++) bins[bin] = 0;
    // host: parallel for
#pragma omp target teams distribute parallel for map(tofrom : bins)
    for (int i = 0; i < n; i++) {
#pragma omp atomic update
        bins[samples[i]]++;
    }
}

static double result(void) {
    double sum = 0;
    for (int bin = 0; bin < BINS; bin++) sum += (double)bins[bin] * bin;
    return sum;
}

PROGRAM(histogram, 0)
