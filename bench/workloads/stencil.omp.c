/* The OpenMP twin of stencil.c. The border is outside the inner loop, so that gcc vectorises it. */
#include "stencil.h"
#include "peers/twin.h"

#include <string.h>

TWIN(stencil) {
    size_t width = work->width, height = work->height;
#pragma omp parallel for
    for (size_t y = 0; y < height; y++) {
        const float *in = DATA(float, IN) + y * width;
        float *out = DATA(float, OUT) + y * width;
        if (y == 0 || y == height - 1) {
            memcpy(out, in, width * sizeof *in);
            continue;
        }
        const float *above = in - width, *below = in + width;
        out[0] = in[0];
#pragma omp simd
        for (size_t x = 1; x < width - 1; x++)
            out[x] = in[x] + RATE * (in[x - 1] + in[x + 1] + above[x] + below[x] - 4.0f * in[x]);
        out[width - 1] = in[width - 1];
    }
}
