/* The OpenCL twin of histogram.c. */
#include "peers/opencl.h"

#include "histogram.h"

#ifdef DEVICE_SIDE
kernel void clear(global uint *bins) { bins[get_global_id(0)] = 0; }

kernel void count_bytes(global const uchar *restrict bytes, ulong count, global uint *restrict bins) {
    local uint counts[BIN_COUNT];
    size_t bin = get_local_id(0);
    counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) atomic_inc(&counts[bytes[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[bin], counts[bin]);
}
#else
TWIN(histogram) {
    range tiles = {{tiles_for(work->width) * BIN_COUNT}, {BIN_COUNT}};
    LAUNCH(clear, (range){.cells = {BIN_COUNT}}, BUFFER(BINS));
    LAUNCH(count_bytes, tiles, BUFFER(BYTES), NUMBER(work->width), BUFFER(BINS));
}
#endif
