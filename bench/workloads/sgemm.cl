/* The OpenCL twin of sgemm.c. */
#include "peers/opencl.h"

#include "sgemm.h"

#ifdef DEVICE_SIDE
kernel void multiply(global const float *restrict a, global const float *restrict b, global float *restrict c, ulong n) {
    local float a_panel[DEPTH][SIDE], b_panel[DEPTH][SIDE];
    size_t x = get_local_id(0), y = get_local_id(1), top = get_group_id(1) * SIDE, left = get_group_id(0) * SIDE;
    float sums[PATCH][PATCH] = {0};
    for (size_t first = 0; first < n; first += DEPTH) {
        for (size_t load = 0; load < LOADS; load++) {
            size_t i = (load * TILE + y) * TILE + x;
            a_panel[i % DEPTH][i / DEPTH] = a[(top + i / DEPTH) * n + first + i % DEPTH];
            b_panel[i / SIDE][i % SIDE] = b[(first + i / SIDE) * n + left + i % SIDE];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t k = 0; k < DEPTH; k++)
            for (size_t i = 0; i < PATCH; i++)
                for (size_t j = 0; j < PATCH; j++) sums[i][j] += a_panel[k][y * PATCH + i] * b_panel[k][j * TILE + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (size_t i = 0; i < PATCH; i++)
        for (size_t j = 0; j < PATCH; j++) c[(top + y * PATCH + i) * n + left + j * TILE + x] = sums[i][j];
}
#else
TWIN(sgemm) {
    range patches = {{work->width / PATCH, work->width / PATCH}, {TILE, TILE}};
    LAUNCH(multiply, patches, BUFFER(A), BUFFER(B), BUFFER(C), NUMBER(work->width));
}
#endif
