/* A thousand small regions that each depend on the one before, so a millisecond here is a microsecond for each. They
 * read their neighbours, and so cannot fuse. */
#include "program.h"

enum { N = 1000, REGIONS = 1000 };

static double *line, *next;

static void smooth(const double *u, double *v) {
    // host: parallel for
#pragma omp target teams distribute parallel for
    for (int i = 1; i < N - 1; i++) v[i] = 0.25 * u[i - 1] + 0.5 * u[i] + 0.25 * u[i + 1];
}

static void prepare(void) {
    line = random_doubles(N, 0, 1), next = random_doubles(N, 0, 1);
#pragma omp target enter data map(to : line[0 : N], next[0 : N])
}

static void step(void) {
    for (int pairs = size_for(5, REGIONS / 2, REGIONS / 2); pairs--;) {
        smooth(line, next);
        smooth(next, line);
    }
}

static double result(void) {
#pragma omp target update from(line[0 : N])
    return sum_of_doubles(line, N);
}

PROGRAM(small_regions, 0)
