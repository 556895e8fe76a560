/* The OpenCL twin of stencil.c. */
#include "peers/opencl.h"

#include "stencil.h"

#ifdef DEVICE_SIDE
kernel void diffuse(global const float *restrict in, global float *restrict out) {
    size_t x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), i = y * width + x;
    if (x == 0 || y == 0 || x == width - 1 || y == get_global_size(1) - 1)
        out[i] = in[i];
    else
        out[i] = in[i] + RATE * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width] - 4.0f * in[i]);
}
#else
TWIN(stencil) { LAUNCH(diffuse, ((range){.cells = {work->width, work->height}}), BUFFER(IN), BUFFER(OUT)); }
#endif
