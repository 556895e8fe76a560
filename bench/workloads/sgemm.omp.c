/* The OpenMP twin of sgemm.c. It has the same blocks and panels, with a row's cells in the inner loop. */
#include "sgemm.h"
#include "peers/twin.h"

#include <string.h>

static void multiply_block(const float *a, const float *b, float *c, size_t n) {
    float sums[SIDE][SIDE] = {0}, b_panel[DEPTH][SIDE];
    for (size_t first = 0; first < n; first += DEPTH) {
        for (size_t k = 0; k < DEPTH; k++) memcpy(b_panel[k], b + (first + k) * n, sizeof b_panel[k]);
        for (size_t i = 0; i < SIDE; i++)
            for (size_t k = 0; k < DEPTH; k++)
                for (size_t j = 0; j < SIDE; j++) sums[i][j] += a[i * n + first + k] * b_panel[k][j];
    }
    for (size_t i = 0; i < SIDE; i++) memcpy(c + i * n, sums[i], sizeof sums[i]);
}

TWIN(sgemm) {
    size_t n = work->width;
#pragma omp parallel for collapse(2)
    for (size_t top = 0; top < n; top += SIDE)
        for (size_t left = 0; left < n; left += SIDE)
            multiply_block(DATA(float, A) + top * n, DATA(float, B) + left, DATA(float, C) + top * n + left, n);
}
