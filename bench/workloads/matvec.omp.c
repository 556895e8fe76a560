/* The OpenMP twin of both forms of matvec.c. */
#include "matvec.h"
#include "peers/twin.h"

TWIN(matvec_cell) {
    const float *matrix = DATA(float, MATRIX), *x = DATA(float, X);
    float *y = DATA(float, Y);
    size_t side = work->width;
#pragma omp parallel for
    for (size_t row = 0; row < side; row++) {
        float sum = 0;
        for (size_t i = 0; i < side; i++) sum += matrix[row * side + i] * x[i];
        y[row] = sum;
    }
}

TWIN(matvec_tile) { IN_MODE(twin_matvec_cell)(work); }
