/* The OpenMP twin of mandelbrot.c. */
#include "mandelbrot.h"
#include "peers/twin.h"

TWIN(mandelbrot) {
    size_t width = work->width, height = work->height;
    uint32_t *steps = DATA(uint32_t, STEPS);
#pragma omp parallel for schedule(dynamic)
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            steps[y * width + x] =
                steps_to_escape(((float)x + 0.5f) / (float)width, ((float)y + 0.5f) / (float)height, LIMIT);
}
