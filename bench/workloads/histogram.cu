/* The CUDA twin of histogram.c. */
#include "histogram.h"
#include "peers/cuda.cuh"

static __global__ void count_bytes(const uint8_t *__restrict__ bytes, uint32_t *__restrict__ bins, int n) {
    __shared__ uint32_t counts[BIN_COUNT];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[bytes[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

TWIN(histogram) {
    cudaMemsetAsync(work->data[BINS], 0, work->bytes[BINS]);
    count_bytes<<<tiles_for(work->width), BIN_COUNT>>>(DATA(uint8_t, BYTES), DATA(uint32_t, BINS), work->width);
}
