/* The CUDA twin of hash.c. */
#include "hash.h"
#include "peers/cuda.cuh"

static __global__ void hash(const uint32_t *__restrict__ keys, uint32_t *__restrict__ digests, uint32_t seed, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) digests[i] = stretch(keys[i], seed);
}

TWIN(hash) {
    hash<<<blocks_for(work->width), BLOCK>>>(DATA(uint32_t, KEYS), DATA(uint32_t, DIGESTS), SEED, work->width);
}
