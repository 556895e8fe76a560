/* The CUDA twin of nbody.c. */
#include "nbody.h"
#include "peers/cuda.cuh"

static __global__ void accelerate(const float4 *__restrict__ bodies, float3 *__restrict__ out, int n) {
    __shared__ float4 batch[TILE];
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = bodies[index];
    float3 pull = {0, 0, 0};
    for (int first = 0; first < n; first += TILE) {
        batch[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (int i = 0; i < TILE; i++) {
            float4 other = batch[i];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            float strength = other.w * inverse * inverse * inverse;
            pull.x += dx * strength;
            pull.y += dy * strength;
            pull.z += dz * strength;
        }
        __syncthreads();
    }
    out[index] = pull;
}

TWIN(nbody) { accelerate<<<work->width / TILE, TILE>>>(DATA(float4, BODIES), DATA(float3, PULLS), work->width); }
