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

/* Four elements for each thread, in 16-byte accesses. */
static __global__ void triad4(const float *__restrict__ b, const float *__restrict__ c, float *__restrict__ a,
                              float factor, int n) {
    int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (i + 4 <= n) {
        float4 x = *(const float4 *)(b + i), y = *(const float4 *)(c + i);
        *(float4 *)(a + i) = {x.x + factor * y.x, x.y + factor * y.y, x.z + factor * y.z, x.w + factor * y.w};
    } else {
        for (; i < n; i++) a[i] = b[i] + factor * c[i];
    }
}

TWIN(triad_tuned) {
    triad4<<<blocks_for(work->width, 4 * BLOCK), BLOCK>>>(DATA(float, B), DATA(float, C), DATA(float, A), FACTOR,
                                                          work->width);
}
