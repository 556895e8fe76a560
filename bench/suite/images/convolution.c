/* Convolves an image with a 7 x 7 mask. Each tile first stages its patch, with a halo, in tile memory. */
#include "suite/kernel.h"

enum { IN, MASK, OUT };
enum { TILE = 16, RADIUS = 3, SPAN = 2 * RADIUS + 1, PATCH = TILE + 2 * RADIUS };

HELPER float clamped(const float *image, int x, int y, int width, int height) {
    return image[imin(imax(y, 0), height - 1) * width + imin(imax(x, 0), width - 1)];
}

KERNEL void convolve(const nam_space *s, nam_slice(float) in, nam_slice(float) mask, float *out, int width,
                     int height) {
    NAM_TILE float patch[PATCH][PATCH];
    int tx = s->cell_x, ty = s->cell_y, left = (int)s->tile_x * TILE - RADIUS, top = (int)s->tile_y * TILE - RADIUS;
    for (int y = ty; y < PATCH; y += TILE)
        for (int x = tx; x < PATCH; x += TILE) patch[y][x] = clamped(in.ptr, left + x, top + y, width, height);
    nam_sync(s);
    float sum = 0;
    for (int j = 0; j < SPAN; j++)
        for (int i = 0; i < SPAN; i++) sum += mask.ptr[j * SPAN + i] * patch[ty + j][tx + i];
    *out = sum;
}

static void pose(problem *task) {
    int width = task->width = by_scale(task, 3, 60, 320) * TILE,
        height = task->height = by_scale(task, 2, 40, 240) * TILE;
    add_random_floats(task, IN, width * height, 0, 1);
    add_random_floats(task, MASK, SPAN * SPAN, -1, 1);
    OUTPUT(FLOAT, OUT, width * height);
}

static void solve(const job *work) {
    RUN(convolve, nam_tiled(nam_gpu_xy(work->width, work->height), TILE, TILE), SLICE(float, IN), SLICE(float, MASK),
        CELLS(float, OUT), work->width, work->height);
}

static void reference(const job *work) {
    int width = work->width, height = work->height;
    for (int p = 0; p < width * height; p++) {
        float sum = 0;
        for (int k = 0; k < SPAN * SPAN; k++)
            sum += DATA(float, MASK)[k] * clamped(DATA(float, IN), p % width + k % SPAN - RADIUS,
                                                  p / width + k / SPAN - RADIUS, width, height);
        DATA(float, OUT)[p] = sum;
    }
}

COLLECTIVE_BENCHMARK(convolution, 0, 1e-5, TUNING);
