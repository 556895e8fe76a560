/* What mandelbrot.c and its twins share. */
#ifndef BENCH_WORKLOADS_MANDELBROT_H
#define BENCH_WORKLOADS_MANDELBROT_H

#include "job.h"

enum { STEPS };
enum { LIMIT = 1000 };

/* `u` and `v` run from 0 to 1 across the picture. */
SHARED uint32_t steps_to_escape(float u, float v, uint32_t limit) {
    float cx = 2.75f * u - 2.125f, cy = 2.75f * v - 1.375f, x = 0, y = 0;
    uint32_t steps = 0;
    for (; steps < limit && x * x + y * y <= 4.0f; steps++) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
    }
    return steps;
}

#endif
