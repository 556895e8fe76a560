/* Layer normalisation and then GELU, with a tile for each row. The tile adds its sums up in a tree in tile memory. */
#include "suite/kernel.h"

enum { IN, GAIN, BIAS, OUT };
enum { TILE = 256 };

HELPER float gelu(float x) { return 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x))); }

KERNEL void normalise(const nam_space *s, nam_slice(float) in, nam_slice(float) gain, nam_slice(float) bias,
                      nam_slice_mut(float) out, int n) {
    NAM_TILE float sums[TILE], squares[TILE];
    int t = s->cell_x, row = s->tile_x;
    float sum = 0, square = 0;
    for (int i = t; i < n; i += TILE) {
        float x = in.ptr[row * n + i];
        sum += x;
        square += x * x;
    }
    sums[t] = sum;
    squares[t] = square;
    nam_sync(s);
    for (int stride = TILE / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            sums[t] += sums[t + stride];
            squares[t] += squares[t + stride];
        }
        nam_sync(s);
    }
    float mean = sums[0] / n, inverse = 1 / sqrtf(squares[0] / n - mean * mean + 1e-5f);
    for (int i = t; i < n; i += TILE)
        out.ptr[row * n + i] = gelu((in.ptr[row * n + i] - mean) * inverse * gain.ptr[i] + bias.ptr[i]);
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 300, 1536, 1536), rows = task->height = by_scale(task, 3, 600, 24000);
    add_random_floats(task, IN, rows * n, -1, 2);
    add_random_floats(task, GAIN, n, 0.5f, 1.5f);
    add_random_floats(task, BIAS, n, -0.5f, 0.5f);
    OUTPUT(FLOAT, OUT, rows * n);
}

static void solve(const job *work) {
    RUN_UNCHECKED(normalise, nam_tiled(nam_gpu_x(work->height * TILE), TILE), SLICE(float, IN), SLICE(float, GAIN),
                  SLICE(float, BIAS), SLICE_MUT(float, OUT), work->width);
}

static void reference(const job *work) {
    int n = work->width;
    for (size_t row = 0; row < work->height; row++) {
        const float *x = DATA(float, IN) + row * n;
        double mean = 0, variance = 0;
        for (int i = 0; i < n; i++) mean += (double)x[i] / n;
        for (int i = 0; i < n; i++) variance += (x[i] - mean) * (x[i] - mean) / n;
        for (int i = 0; i < n; i++) DATA(float, OUT)
        [row * n + i] =
            gelu((float)((x[i] - mean) / sqrt(variance + 1e-5)) * DATA(float, GAIN)[i] + DATA(float, BIAS)[i]);
    }
}

COLLECTIVE_BENCHMARK(layer_norm, 1e-6, 1e-4, TUNING);
