/* The CUDA twin of spmv.c. */
#include "peers/cuda.cuh"
#include "spmv.h"

static __global__ void multiply_row(const int *__restrict__ starts, const int *__restrict__ columns,
                                    const float *__restrict__ values, const float *__restrict__ x,
                                    float *__restrict__ y, int rows) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
    y[row] = sum;
}

TWIN(spmv) {
    multiply_row<<<blocks_for(work->width), BLOCK>>>(DATA(int, STARTS), DATA(int, COLUMNS), DATA(float, VALUES),
                                                     DATA(float, X), DATA(float, Y), work->width);
}
