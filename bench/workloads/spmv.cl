/* The OpenCL twin of spmv.c. */
#include "peers/opencl.h"

#include "spmv.h"

#ifdef DEVICE_SIDE
kernel void multiply_row(global const uint *restrict starts, global const uint *restrict columns,
                         global const float *restrict values, global const float *restrict x,
                         global float *restrict y) {
    size_t row = get_global_id(0);
    float sum = 0;
    for (uint i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
    y[row] = sum;
}
#else
TWIN(spmv) {
    LAUNCH(multiply_row, (range){.cells = {work->width}}, BUFFER(STARTS), BUFFER(COLUMNS), BUFFER(VALUES), BUFFER(X),
           BUFFER(Y));
}
#endif
