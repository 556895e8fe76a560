/* The OpenCL twin of transpose.c. */
#include "peers/opencl.h"

#include "transpose.h"

#ifdef DEVICE_SIDE
kernel void transpose(global const float *restrict in, global float *restrict out) {
    local float block[SIDE][SIDE + 1];
    size_t n = get_global_size(0), x = get_local_id(0), y = get_local_id(1);
    size_t left = get_group_id(0) * SIDE, top = get_group_id(1) * SIDE;
    for (size_t j = 0; j < SIDE; j += ROWS) block[y + j][x] = in[(top + y + j) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t j = 0; j < SIDE; j += ROWS) out[(left + y + j) * n + top + x] = block[x][y + j];
}
#else
TWIN(transpose) {
    range blocks = {{work->width, work->height / SIDE * ROWS}, {SIDE, ROWS}};
    LAUNCH(transpose, blocks, BUFFER(IN), BUFFER(OUT));
}
#endif
