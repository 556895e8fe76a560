/* Runs each channel of a recording through a cascade of second-order filters. A channel's samples are contiguous. */
#include "suite/kernel.h"

enum { SECTIONS, IN, OUT };
enum { ORDER = 4 };

typedef struct {
    float b0, b1, b2, a1, a2;
} section;
NAM_TYPE(section);

KERNEL void filter(const nam_space *s, nam_slice(section) sections, nam_slice(float) in, nam_slice_mut(float) out,
                   int samples) {
    int channel = s->x;
    float z1[ORDER] = {0}, z2[ORDER] = {0};
    for (int t = 0; t < samples; t++) {
        float x = in.ptr[channel * samples + t];
        for (int k = 0; k < ORDER; k++) {
            const section *c = &sections.ptr[k];
            float y = c->b0 * x + z1[k];
            z1[k] = c->b1 * x - c->a1 * y + z2[k];
            z2[k] = c->b2 * x - c->a2 * y;
            x = y;
        }
        out.ptr[channel * samples + t] = x;
    }
}

static void pose(problem *task) {
    int samples = task->width = by_scale(task, 50, 500, 500),
        channels = task->height = by_scale(task, 101, 3000, 50000);
    section *sections = INPUT(section, SECTIONS, ORDER);
    for (int k = 0; k < ORDER; k++) {
        section low_pass = {0.1f, 0.2f, 0.1f, -0.9f - 0.1f * k, 0.3f + 0.1f * k};
        sections[k] = low_pass;
    }
    add_random_floats(task, IN, channels * samples, -1, 1);
    OUTPUT(FLOAT, OUT, channels * samples);
}

static void solve(const job *work) {
    RUN_UNCHECKED(filter, nam_gpu_x(work->height), SLICE(section, SECTIONS), SLICE(float, IN), SLICE_MUT(float, OUT),
                  work->width);
}

BENCHMARK(biquad, 0, 1e-5, HELD_OUT);
