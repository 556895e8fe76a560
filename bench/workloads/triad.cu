/* The CUDA twin of triad.c. */
#include "peers/cuda.cuh"
#include "triad.h"

static __global__ void triad(const float *__restrict__ b, const float *__restrict__ c, float *__restrict__ a,
                             float factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = b[i] + factor * c[i];
}

TWIN(triad) {
    triad<<<blocks_for(work->width), BLOCK>>>(DATA(float, B), DATA(float, C), DATA(float, A), FACTOR, work->width);
}
