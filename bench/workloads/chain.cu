/* The CUDA twin of chain.c. */
#include "chain.h"
#include "peers/cuda.cuh"

static __global__ void multiply(const float *__restrict__ x, float *__restrict__ y, float factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] * factor;
}

static __global__ void add(const float *__restrict__ bias, float *__restrict__ y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += bias[i];
}

static __global__ void rectify(float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = fmaxf(y[i], 0.0f);
}

static __global__ void square(float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] *= y[i];
}

TWIN(chain) {
    int n = work->width;
    multiply<<<blocks_for(n), BLOCK>>>(DATA(float, X), DATA(float, Y), FACTOR, n);
    add<<<blocks_for(n), BLOCK>>>(DATA(float, BIAS), DATA(float, Y), n);
    rectify<<<blocks_for(n), BLOCK>>>(DATA(float, Y), n);
    square<<<blocks_for(n), BLOCK>>>(DATA(float, Y), n);
}
