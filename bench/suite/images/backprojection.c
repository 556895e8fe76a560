/* The backprojection of fan-beam tomography: each pixel gathers from every view, interpolating between detectors. */
#include "suite/kernel.h"

enum { SINOGRAM, DIRECTIONS, IMAGE };

typedef struct CUDA_ALIGNED(8) {
    float cosine, sine;
} direction;
NAM_TYPE(direction);

typedef struct {
    int side, views, detectors;
    float pixel, pitch, source; /* the last is the distance from the axis */
} scanner;

KERNEL void backproject(const nam_space *s, nam_slice(float) sinogram, nam_slice(direction) directions, float *image,
                        scanner ct) {
    int i = s->x, j = s->y;
    float centre = 0.5f * (ct.side - 1), x = (i - centre) * ct.pixel, y = (j - centre) * ct.pixel, sum = 0;
    for (int view = 0; view < ct.views; view++) {
        direction d = directions.ptr[view];
        float along = x * d.cosine + y * d.sine, across = y * d.cosine - x * d.sine;
        float zoom = ct.source / (ct.source - along), u = across * zoom / ct.pitch + 0.5f * (ct.detectors - 1);
        int bin = (int)floorf(u);
        if (bin < 0 || bin >= ct.detectors - 1) continue;
        const float *row = sinogram.ptr + view * ct.detectors;
        float t = u - bin;
        sum += zoom * zoom * ((1 - t) * row[bin] + t * row[bin + 1]);
    }
    *image = sum * 3.14159265f / ct.views;
}

static void pose(problem *task) {
    int side = task->width = by_scale(task, 27, 128, 1024), views = task->height = by_scale(task, 30, 120, 720);
    int detectors = task->depth = side * 3 / 2;
    add_random_floats(task, SINOGRAM, views * detectors, 0, 1);
    direction *d = INPUT(direction, DIRECTIONS, views);
    for (int view = 0; view < views; view++) {
        d[view].cosine = cosf(6.2831853f * view / views);
        d[view].sine = sinf(6.2831853f * view / views);
    }
    OUTPUT(FLOAT, IMAGE, side * side);
}

static void solve(const job *work) {
    int side = work->width, views = work->height, detectors = work->depth;
    scanner ct = {side, views, detectors, 400.0f / side, 500.0f / detectors, 600};
    RUN(backproject, nam_gpu_xy(side, side), SLICE(float, SINOGRAM), SLICE(direction, DIRECTIONS), CELLS(float, IMAGE),
        ct);
}

BENCHMARK(backprojection, 0, 1e-4, HELD_OUT);
