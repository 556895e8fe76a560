/* The OpenMP twin of spmv.c. */
#include "spmv.h"
#include "peers/twin.h"

TWIN(spmv) {
    const uint32_t *starts = DATA(uint32_t, STARTS), *columns = DATA(uint32_t, COLUMNS);
    const float *values = DATA(float, VALUES), *x = DATA(float, X);
    float *y = DATA(float, Y);
#pragma omp parallel for
    for (size_t row = 0; row < work->width; row++) {
        float sum = 0;
        for (uint32_t i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
        y[row] = sum;
    }
}
