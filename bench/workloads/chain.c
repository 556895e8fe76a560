/* Four element-wise nams in a row, as array code makes them: y = max(factor * x + bias, 0) squared. */
#include "chain.h"
#include "workload.h"

#include <math.h>

static NAM void multiply(const nam_space *space, const float *x, float *y, float factor) {
    (void)space;
    *y = *x * factor;
}

static NAM void add(const nam_space *space, const float *bias, float *y) {
    (void)space;
    *y += *bias;
}

static NAM void rectify(const nam_space *space, float *y) {
    (void)space;
    *y = fmaxf(*y, 0.0f);
}

static NAM void square(const nam_space *space, float *y) {
    (void)space;
    *y *= *y;
}

static void pose(problem *task) {
    task->width = by_scale(task, 10007, 1 << 23, 1 << 26);
    add_random_floats(task, X, task->width, -1, 1);
    add_random_floats(task, BIAS, task->width, -1, 1);
    add_buffer(task, Y, ROLE_OUTPUT, ELEMENT_FLOAT, task->width);
}

static void record(const job *work) {
    nam_space space = nam_gpu_x(work->width);
    nam_run(work->queue, multiply, space, DATA(float, X), DATA(float, Y), FACTOR);
    nam_run(work->queue, add, space, DATA(float, BIAS), DATA(float, Y));
    nam_run(work->queue, rectify, space, DATA(float, Y));
    nam_run(work->queue, square, space, DATA(float, Y));
}

static void direct(const job *work) {
    for (size_t i = 0; i < work->width; i++) {
        float *y = DATA(float, Y) + i;
        multiply(POINT(i), DATA(float, X) + i, y, FACTOR);
        add(POINT(i), DATA(float, BIAS) + i, y);
        rectify(POINT(i), y);
        square(POINT(i), y);
    }
}

WORKLOAD(chain, .pose = pose, .record = record, .direct = direct);
