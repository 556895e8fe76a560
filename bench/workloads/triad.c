/* STREAM's triad: two loads and a store for each cell, so memory sets the pace. */
#include "triad.h"
#include "workload.h"

static NAM void triad(const nam_space *space, const float *b, const float *c, float *a, float factor) {
    (void)space;
    *a = *b + factor * *c;
}

static void pose(problem *task) {
    task->width = by_scale(task, 10007, 1 << 23, 1 << 27);
    add_random_floats(task, B, task->width, -1, 1);
    add_random_floats(task, C, task->width, -1, 1);
    add_buffer(task, A, ROLE_OUTPUT, ELEMENT_FLOAT, task->width);
}

static void record(const job *work) {
    nam_run(work->queue, triad, nam_gpu_x(work->width), DATA(float, B), DATA(float, C), DATA(float, A), FACTOR);
}

static void direct(const job *work) {
    for (size_t i = 0; i < work->width; i++)
        triad(POINT(i), DATA(float, B) + i, DATA(float, C) + i, DATA(float, A) + i, FACTOR);
}

WORKLOAD(triad, .pose = pose, .record = record, .direct = direct);
WORKLOAD(triad_tuned, .pose = pose, .record = record, .direct = direct, .has_tuned_twin = true);
