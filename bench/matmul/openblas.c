#include "contender.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *first_a, *first_b;
static char *first_c;

bool open_contender(void) { return false; }

void begin_work(const Work *w, const void *a, const void *b) {
    first_a = a, first_b = b;
    if (!(first_c = aligned_alloc(64, (w->batch * w->m * w->n * sum_size(w->type) / 64 + 1) * 64))) exit(1);
}

static void multiply(const Work *w, const void *a, const void *b, void *c) {
    int m = (int)w->m, n = (int)w->n, k = (int)w->k;
    bool turns_a = w->stored[0] == 'T', turns_b = w->stored[1] == 'T';
    enum CBLAS_TRANSPOSE how_a = turns_a ? CblasTrans : CblasNoTrans, how_b = turns_b ? CblasTrans : CblasNoTrans;
    if (w->type == DOUBLE)
        cblas_dgemm(CblasRowMajor, how_a, how_b, m, n, k, 1, a, turns_a ? m : k, b, turns_b ? k : n, 0, c, n);
    else if (n == 1 && !turns_a)
        cblas_sgemv(CblasRowMajor, CblasNoTrans, m, k, 1, a, k, b, 1, 0, c, 1);
    else if (m == 1 && !turns_b)
        cblas_sgemv(CblasRowMajor, CblasTrans, k, n, 1, b, n, a, 1, 0, c, 1);
    else
        cblas_sgemm(CblasRowMajor, how_a, how_b, m, n, k, 1, a, turns_a ? m : k, b, turns_b ? k : n, 0, c, n);
}

double repeat_work(const Work *w, int count) {
    size_t size = factor_size(w->type);
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int round = 0; round < count; round++)
        for (size_t i = 0; i < w->batch; i++)
            multiply(w, first_a + i * w->m * w->k * size, first_b + i * w->n * w->k * size,
                     first_c + i * w->m * w->n * size);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec)) / count;
}

void end_work(const Work *w, void *c) {
    memcpy(c, first_c, w->batch * w->m * w->n * sum_size(w->type));
    free(first_c);
}
