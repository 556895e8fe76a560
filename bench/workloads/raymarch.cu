/* The CUDA twin of raymarch.c. */
#include "peers/cuda.cuh"
#include "raymarch.h"

static __device__ uint32_t channel(float value) { return uint32_t(__saturatef(value) * 255.0f); }

static __global__ void render(uint32_t *pixels, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float u = (x + 0.5f) / width, v = (y + 0.5f) / height;
    vec3 color = scene_color((2.0f * u - 1.0f) * (float(width) / height), 1.0f - 2.0f * v);
    pixels[y * width + x] = 0xFF000000u | channel(color.x) << 16 | channel(color.y) << 8 | channel(color.z);
}

TWIN(raymarch) {
    dim3 block(16, 16);
    render<<<grid_for(work, block), block>>>(DATA(uint32_t, PIXELS), work->width, work->height);
}
