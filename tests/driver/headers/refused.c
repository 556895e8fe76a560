/* Each marked line, and no other, must be an error in C and in C++. */
#include "nams.h"

void misuse(nam_device *device, nam_flow *flow, nam_vec(int) ints, nam_vec(float) floats, nam_vec(unsigned) counts,
            nam_vec(point) points, nam_vec(pair) pairs, int *host, const int *fixed, void *raw, point by) {
    nam_space space = nam_gpu_x(1);
    nam_run(flow, shift, space, points.cells, by);
    nam_run(flow, shift, space, floats.cells, by);             // refused
    nam_run(flow, shift, space, points.slice.ptr, by);         // refused
    nam_run(flow, shift, space, points.cells);                 // refused
    nam_run(flow, shift, space, points.cells, by, by);         // refused
    nam_run(flow, shift, 64, points.cells, by);                // refused
    nam_run(flow, shift, space, 8, by);                        // refused
    nam_run(flow, sum, space, floats.slice, ints.atomic);      // refused
    nam_run(flow, sum, space, ints.slice, ints.cells);         // refused
    nam_run(flow, reverse, space, counts.cells, NAM_TILE_MEM); // refused
    nam_run_unchecked(flow, clear, space, ints.slice);         // refused

    nam_matmul(flow, floats, floats, floats, .m = 1);
    nam_matmul(flow, ints, ints, ints, .m = 1);             // refused
    nam_matmul(flow, ints, floats, floats, .m = 1);         // refused
    nam_matmul(flow, floats.slice, floats, floats, .m = 1); // refused

    nam_read(ints, raw);
    nam_read(floats, host); // refused
    nam_read(counts, host); // refused
    nam_read(ints, fixed);  // refused
    nam_write(ints, fixed);
    nam_write(floats, host);              // refused
    nam_write(ints.slice, host);          // refused
    nam_vec_from(device, float, host, 1); // refused
    nam_vec_append(&floats, host, 1);     // refused

    nam_copy(flow, ints.slice_atomic, ints.slice);
    nam_copy(flow, ints, floats);              // refused
    nam_copy(flow, pairs, floats);             // refused
    nam_copy(flow, ints.slice, ints);          // refused
    nam_fill(flow, ints.slice, 1);             // refused
    nam_fill(flow, pairs.slice, (float *)raw); // refused
    nam_fill(flow, pairs, host);               // refused
    nam_fill(flow, points, 1);                 // refused
}
