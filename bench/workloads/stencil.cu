/* The CUDA twin of stencil.c. */
#include "peers/cuda.cuh"
#include "stencil.h"

static __global__ void diffuse(const float *__restrict__ in, float *__restrict__ out, float rate, int width,
                               int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int i = y * width + x;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
        out[i] = in[i];
    else
        out[i] = in[i] + rate * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width] - 4.0f * in[i]);
}

TWIN(stencil) {
    dim3 block(32, 8);
    diffuse<<<grid_for(work, block), block>>>(DATA(float, IN), DATA(float, OUT), RATE, work->width, work->height);
}
