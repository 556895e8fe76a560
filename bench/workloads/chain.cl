/* The OpenCL twin of chain.c. */
#include "peers/opencl.h"

#include "chain.h"

#ifdef DEVICE_SIDE
kernel void multiply(global const float *restrict x, global float *restrict y) {
    y[get_global_id(0)] = x[get_global_id(0)] * FACTOR;
}

kernel void add(global const float *restrict bias, global float *restrict y) {
    y[get_global_id(0)] += bias[get_global_id(0)];
}

kernel void rectify(global float *y) { y[get_global_id(0)] = fmax(y[get_global_id(0)], 0.0f); }
kernel void square(global float *y) { y[get_global_id(0)] *= y[get_global_id(0)]; }
#else
TWIN(chain) {
    range all = {.cells = {work->width}};
    LAUNCH(multiply, all, BUFFER(X), BUFFER(Y));
    LAUNCH(add, all, BUFFER(BIAS), BUFFER(Y));
    LAUNCH(rectify, all, BUFFER(Y));
    LAUNCH(square, all, BUFFER(Y));
}
#endif
