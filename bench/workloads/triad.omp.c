/* The OpenMP twin of triad.c. */
#include "triad.h"
#include "peers/twin.h"

TWIN(triad) {
    const float *b = DATA(float, B), *c = DATA(float, C);
    float *a = DATA(float, A);
#pragma omp parallel for simd
    for (size_t i = 0; i < work->width; i++) a[i] = b[i] + FACTOR * c[i];
}
