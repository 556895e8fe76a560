/* The CUDA twin of reduce.c. */
#include "peers/cuda.cuh"
#include "reduce.h"

static __global__ void sum_blocks(const float *__restrict__ values, float *__restrict__ totals, int n) {
    __shared__ float sums[TILE];
    int thread = threadIdx.x;
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + thread; i < n; i += gridDim.x * blockDim.x) sum += values[i];
    sums[thread] = sum;
    __syncthreads();
    for (int half = TILE / 2; half > 0; half /= 2) {
        if (thread < half) sums[thread] += sums[thread + half];
        __syncthreads();
    }
    if (thread == 0) totals[blockIdx.x] = sums[0];
}

TWIN(reduce) {
    int blocks = COUNT(float, PARTIALS);
    sum_blocks<<<blocks, TILE>>>(DATA(float, VALUES), DATA(float, PARTIALS), work->width);
    sum_blocks<<<1, TILE>>>(DATA(float, PARTIALS), DATA(float, TOTAL), blocks);
}
