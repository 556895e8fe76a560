/* The CUDA twins of memory.c: device-side malloc, and managed memory. */
#include "memory.h"
#include "peers/cuda.cuh"

static __global__ void allocate(const uint32_t *__restrict__ keys, uint32_t *__restrict__ results, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) results[i] = walk_a_block(keys[i]);
}

/* CUDA's default heap of 8 MiB is too small for the threads that run at once. This is four times Nam's. */
TWIN(allocate) {
    static cudaError_t is_sized = cudaDeviceSetLimit(cudaLimitMallocHeapSize, 256 << 20);
    if (is_sized == cudaSuccess)
        allocate<<<blocks_for(work->width), BLOCK>>>(DATA(uint32_t, KEYS), DATA(uint32_t, RESULTS), work->width);
}

static __global__ void add_thrice(const float *__restrict__ x, float *__restrict__ y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += 3 * x[i];
}

/* The arrays only grow, so timed launches allocate nothing. */
TWIN(own_memory) {
    static float *arrays;
    static size_t capacity;
    if (work->width > capacity) {
        cudaFree(arrays);
        if (cudaMallocManaged(&arrays, 2 * work->width * sizeof *arrays) != cudaSuccess) return;
        capacity = work->width;
    }
    float *x = arrays, *y = x + work->width;
    prepare_arrays(x, y, work->width);
    add_thrice<<<blocks_for(work->width), BLOCK>>>(x, y, work->width);
    if (cudaDeviceSynchronize() != cudaSuccess) return;
    uint32_t sum = sum_of_array(y, work->width);
    cudaMemcpy(DATA(uint32_t, RESULTS), &sum, sizeof sum, cudaMemcpyHostToDevice);
}
