/* The Mandelbrot set, with a cell for each pixel. */
#include "twin.h"

#include "programs/mandelbrot.c" // NOLINT(bugprone-suspicious-include)

static nam_vec(int) pixels;

static NAM void escape(const nam_space *s, int side, int *pixel) {
    float x = 3.0f * (int)s->x / side - 2.1f, y = 2.4f * (int)s->y / side - 1.2f, real = 0, imaginary = 0;
    int steps = 0;
    for (; steps < MOST_STEPS && real * real + imaginary * imaginary < 4; steps++) {
        float next = real * real - imaginary * imaginary + x;
        imaginary = 2 * real * imaginary + y;
        real = next;
    }
    *pixel = steps;
}

static void upload(void) { pixels = UPLOAD(int, image, n *n); }

static void run(void) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, escape, nam_gpu_xy(n, n), n, pixels.cells);
    must(nam_flow_end(flow));
}

static void download(void) { must(nam_read(pixels, image)); }
