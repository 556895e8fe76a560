/* Memory, the wall clock and medians. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void *must_allocate(size_t bytes) {
    void *memory = malloc(bytes);
    if (memory) return memory;
    fprintf(stderr, "bench: no memory for %zu bytes\n", bytes);
    exit(EXIT_FAILURE);
}

double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int rising(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, rising);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
