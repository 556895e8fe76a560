/* A bilateral filter on colour pixels: each neighbour's weight falls with its distance and its difference in colour. */
#include "suite/kernel.h"

enum { IN, OUT };

typedef struct CUDA_ALIGNED(4) {
    uint8_t r, g, b, a;
} pixel;
NAM_TYPE(pixel);

KERNEL void smooth(const nam_space *s, nam_slice(pixel) in, pixel *out, int width, int height, int radius,
                   float sigma_space, float sigma_colour) {
    int x = s->x, y = s->y;
    pixel centre = in.ptr[y * width + x];
    float r = 0, g = 0, b = 0, total = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        if (y + dy < 0 || y + dy >= height) continue;
        for (int dx = -radius; dx <= radius; dx++) {
            if (x + dx < 0 || x + dx >= width) continue;
            pixel p = in.ptr[(y + dy) * width + x + dx];
            float dr = p.r - centre.r, dg = p.g - centre.g, db = p.b - centre.b;
            float weight = expf(-(dx * dx + dy * dy) / (2 * sigma_space * sigma_space) -
                                (dr * dr + dg * dg + db * db) / (2 * sigma_colour * sigma_colour));
            r += weight * p.r;
            g += weight * p.g;
            b += weight * p.b;
            total += weight;
        }
    }
    pixel result = {(uint8_t)rintf(r / total), (uint8_t)rintf(g / total), (uint8_t)rintf(b / total), centre.a};
    *out = result;
}

static void pose(problem *task) {
    int width = task->width = by_scale(task, 45, 240, 2560), height = task->height = by_scale(task, 27, 135, 1440);
    add_random_integers(task, IN, ELEMENT_BYTE, 4 * width * height);
    OUTPUT(BYTE, OUT, 4 * width * height);
}

static void solve(const job *work) {
    RUN(smooth, nam_gpu_xy(work->width, work->height), SLICE(pixel, IN), CELLS(pixel, OUT), work->width, work->height,
        3, 2.0f, 80.0f);
}

BENCHMARK(bilateral, 1e-5, 1e-4, TUNING);
