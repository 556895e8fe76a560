/* A 5 x 5 median filter on a grey image, by insertion sort of each window. The window shrinks at the borders. */
#include "suite/kernel.h"

enum { IN, OUT };
enum { RADIUS = 2, WINDOW = (2 * RADIUS + 1) * (2 * RADIUS + 1) };

KERNEL void filter(const nam_space *s, nam_slice(uint8_t) in, uint8_t *out, int width, int height) {
    int x = s->x, y = s->y, count = 0;
    uint8_t window[WINDOW];
    for (int j = imax(y - RADIUS, 0); j <= imin(y + RADIUS, height - 1); j++) {
        for (int i = imax(x - RADIUS, 0); i <= imin(x + RADIUS, width - 1); i++) {
            uint8_t value = in.ptr[j * width + i];
            int at = count++;
            for (; at > 0 && window[at - 1] > value; at--) window[at] = window[at - 1];
            window[at] = value;
        }
    }
    *out = window[count / 2];
}

static void pose(problem *task) {
    int width = task->width = by_scale(task, 45, 240, 1920), height = task->height = by_scale(task, 27, 135, 1080);
    add_random_integers(task, IN, ELEMENT_BYTE, width * height);
    OUTPUT(BYTE, OUT, width * height);
}

static void solve(const job *work) {
    RUN(filter, nam_gpu_xy(work->width, work->height), SLICE(uint8_t, IN), CELLS(uint8_t, OUT), work->width,
        work->height);
}

BENCHMARK(median, 0, 0, TUNING);
