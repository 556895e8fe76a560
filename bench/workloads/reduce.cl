/* The OpenCL twin of reduce.c. */
#include "peers/opencl.h"

#include "reduce.h"

#ifdef DEVICE_SIDE
kernel void sum_tiles(global const float *restrict values, ulong count, global float *restrict totals) {
    local float sums[TILE];
    size_t cell = get_local_id(0);
    float sum = 0;
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) sum += values[i];
    sums[cell] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t reach = TILE / 2; reach > 0; reach /= 2) {
        if (cell < reach) sums[cell] += sums[cell + reach];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (cell == 0) totals[get_group_id(0)] = sums[0];
}
#else
static void launch_pass(const job *work, int from, int to) {
    range tiles = {{COUNT(float, to) * TILE}, {TILE}};
    LAUNCH(sum_tiles, tiles, BUFFER(from), NUMBER(COUNT(float, from)), BUFFER(to));
}

TWIN(reduce) {
    launch_pass(work, VALUES, PARTIALS);
    launch_pass(work, PARTIALS, TOTAL);
}
#endif
