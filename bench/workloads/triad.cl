/* The OpenCL twin of triad.c. */
#include "peers/opencl.h"

#include "triad.h"

#ifdef DEVICE_SIDE
kernel void triad(global const float *restrict b, global const float *restrict c, global float *restrict a) {
    size_t i = get_global_id(0);
    a[i] = b[i] + FACTOR * c[i];
}
#else
TWIN(triad) { LAUNCH(triad, (range){.cells = {work->width}}, BUFFER(B), BUFFER(C), BUFFER(A)); }
#endif
