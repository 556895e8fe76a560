/* The OpenMP twin of chain.c. */
#include "chain.h"
#include "peers/twin.h"

TWIN(chain) {
    const float *x = DATA(float, X), *bias = DATA(float, BIAS);
    float *y = DATA(float, Y);
    size_t n = work->width;
#pragma omp parallel for simd
    for (size_t i = 0; i < n; i++) y[i] = x[i] * FACTOR;
#pragma omp parallel for simd
    for (size_t i = 0; i < n; i++) y[i] += bias[i];
#pragma omp parallel for simd
    for (size_t i = 0; i < n; i++) y[i] = y[i] > 0 ? y[i] : 0; /* gcc would call fmaxf */
#pragma omp parallel for simd
    for (size_t i = 0; i < n; i++) y[i] *= y[i];
}
