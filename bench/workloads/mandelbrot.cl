/* The OpenCL twin of mandelbrot.c. */
#include "peers/opencl.h"

#include "mandelbrot.h"

#ifdef DEVICE_SIDE
kernel void mandelbrot(global uint *steps) {
    size_t x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    steps[y * width + x] = steps_to_escape((x + 0.5f) / width, (y + 0.5f) / get_global_size(1), LIMIT);
}
#else
TWIN(mandelbrot) { LAUNCH(mandelbrot, ((range){.cells = {work->width, work->height}}), BUFFER(STEPS)); }
#endif
