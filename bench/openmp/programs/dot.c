/* A dot product whose result the host reads at once. The arrays are globals that the region uses directly. */
#include "program.h"

static int n;
static double *x, *y, total;

static void prepare(void) {
    n = size_for(1000, 1 << 23, 1 << 26);
    x = random_doubles(n, 0, 1), y = random_doubles(n, 0, 1);
#pragma omp target enter data map(to : x[0 : n], y[0 : n])
}

static void step(void) {
    double sum = 0;
    // host: parallel for reduction(+ : sum)
#pragma omp target teams distribute parallel for map(tofrom : sum) reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += x[i] * y[i];
    total = sum;
}

static double result(void) { return total; }

PROGRAM(dot, 1e-10)
