/* The CUDA twin of transpose.c. */
#include "peers/cuda.cuh"
#include "transpose.h"

static __global__ void transpose(const float *__restrict__ in, float *__restrict__ out, int n) {
    __shared__ float block[SIDE][SIDE + 1];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * SIDE, top = blockIdx.y * SIDE;
    for (int j = 0; j < SIDE; j += ROWS) block[y + j][x] = in[(top + y + j) * n + left + x];
    __syncthreads();
    for (int j = 0; j < SIDE; j += ROWS) out[(left + y + j) * n + top + x] = block[x][y + j];
}

TWIN(transpose) {
    transpose<<<grid_for(work, dim3(SIDE, SIDE)), dim3(SIDE, ROWS)>>>(DATA(float, IN), DATA(float, OUT), work->width);
}
