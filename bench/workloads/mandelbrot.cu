/* The CUDA twin of mandelbrot.c. */
#include "mandelbrot.h"
#include "peers/cuda.cuh"

static __global__ void mandelbrot(uint32_t *steps, uint32_t limit, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) steps[y * width + x] = steps_to_escape((x + 0.5f) / width, (y + 0.5f) / height, limit);
}

TWIN(mandelbrot) {
    dim3 block(16, 16);
    mandelbrot<<<grid_for(work, block), block>>>(DATA(uint32_t, STEPS), LIMIT, work->width, work->height);
}
