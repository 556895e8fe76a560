/* Follows neutrons through a shield of several layers until they leak or are captured, and tallies where by atomics. */
#include "suite/random.h"

enum { LAYERS, TALLY };
enum { LAYER_COUNT = 8, BINS = 1024, PER_CELL = 4 };

typedef struct {
    double end, total, capture; /* the far side's depth, and two cross-sections */
} layer;
NAM_TYPE(layer);

/* Returns the depth of the capture; that of a leak is out of the shield. */
HELPER double follow(generator *g, const layer *layers, int count) {
    double x = 0, mu = 1;
    int at = 0;
    for (;;) {
        const layer *here = &layers[at];
        double next = x - mu * log((double)next_uniform(g)) / here->total, begin = at ? layers[at - 1].end : 0;
        if (next > here->end || next < begin) {
            x = mu > 0 ? here->end : begin;
            at += mu > 0 ? 1 : -1;
            if (at < 0 || at == count) return next;
            continue;
        }
        x = next;
        if (next_uniform(g) * here->total < here->capture) return x;
        mu = 2.0 * next_uniform(g) - 1;
    }
}

KERNEL void transport(const nam_space *s, nam_slice(layer) layers, nam_slice_atomic(int) tally, int histories,
                      uint64_t seed) {
    generator g = seeded(seed, s->x);
    int count = layers.len;
    double thickness = layers.ptr[count - 1].end;
    for (int i = 0; i < histories; i++) {
        double x = follow(&g, layers.ptr, count);
        if (x >= 0 && x < thickness) atomic_add(&tally.ptr[(int)(x / thickness * BINS)], 1);
    }
}

static void pose(problem *task) {
    task->width = by_scale(task, 1003, 15000, 500000);
    task->height = PER_CELL;
    layer *layers = INPUT(layer, LAYERS, LAYER_COUNT);
    for (int i = 0; i < LAYER_COUNT; i++) {
        layer l = {i + 1.0, random_real(task, 0.5, 2), random_real(task, 0.02, 0.15)};
        layers[i] = l;
    }
    OUTPUT(UINT32, TALLY, BINS);
}

static void solve(const job *work) {
    CLEAR(TALLY);
    RUN(transport, nam_gpu_x(work->width), SLICE(layer, LAYERS), SLICE_ATOMIC(int, TALLY), work->height, 1945);
}

/* A rounding can decide a neutron's fate. */
BENCHMARK(neutrons, 1e-5, 1e-5, TUNING);
