/* The CUDA twin of sgemm.c. */
#include "peers/cuda.cuh"
#include "sgemm.h"

static __global__ void multiply(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c,
                                int n) {
    __shared__ float a_panel[DEPTH][SIDE], b_panel[DEPTH][SIDE];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    float sums[PATCH][PATCH] = {};
    for (int first = 0; first < n; first += DEPTH) {
        for (int load = 0; load < LOADS; load++) {
            unsigned i = (load * TILE + y) * TILE + x;
            a_panel[i % DEPTH][i / DEPTH] = a[(top + i / DEPTH) * n + first + i % DEPTH];
            b_panel[i / SIDE][i % SIDE] = b[(first + i / SIDE) * n + left + i % SIDE];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEPTH; k++)
            for (int i = 0; i < PATCH; i++)
                for (int j = 0; j < PATCH; j++) sums[i][j] += a_panel[k][y * PATCH + i] * b_panel[k][j * TILE + x];
        __syncthreads();
    }
    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++) c[(top + y * PATCH + i) * n + left + j * TILE + x] = sums[i][j];
}

TWIN(sgemm) {
    multiply<<<grid_for(work, dim3(SIDE, SIDE)), dim3(TILE, TILE)>>>(DATA(float, A), DATA(float, B), DATA(float, C),
                                                                     work->width);
}
