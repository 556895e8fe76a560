/* The softmax of each row, with a tile for each: one reduction for the maximum, and one for the sum. */
#include "suite/kernel.h"

enum { LOGITS, PROBABILITIES };
enum { TILE = 256 };

KERNEL void normalise(const nam_space *s, nam_slice(float) logits, nam_slice_mut(float) probabilities, int n) {
    int t = s->cell_x, row = s->tile_x;
    const float *x = logits.ptr + row * n;
    float *y = probabilities.ptr + row * n, highest = -INFINITY, total = 0;
    for (int i = t; i < n; i += TILE) highest = fmaxf(highest, x[i]);
    highest = nam_tile_reduce(s, NAM_MAX, highest);
    for (int i = t; i < n; i += TILE) total += expf(x[i] - highest);
    total = nam_tile_reduce(s, NAM_SUM, total);
    for (int i = t; i < n; i += TILE) y[i] = expf(x[i] - highest) / total;
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 300, 2000, 2000), rows = task->height = by_scale(task, 3, 500, 20000);
    add_random_floats(task, LOGITS, rows * n, -8, 8);
    OUTPUT(FLOAT, PROBABILITIES, rows * n);
}

static void solve(const job *work) {
    RUN_UNCHECKED(normalise, nam_tiled(nam_gpu_x(work->height * TILE), TILE), SLICE(float, LOGITS),
                  SLICE_MUT(float, PROBABILITIES), work->width);
}

static void reference(const job *work) {
    int n = work->width;
    for (size_t row = 0; row < work->height; row++) {
        const float *x = DATA(float, LOGITS) + row * n;
        double total = 0;
        for (int i = 0; i < n; i++) total += exp((double)x[i]);
        for (int i = 0; i < n; i++) DATA(float, PROBABILITIES)[row * n + i] = (float)(exp((double)x[i]) / total);
    }
}

COLLECTIVE_BENCHMARK(softmax, 1e-6, 1e-5, TUNING);
