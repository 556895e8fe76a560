/* One step of heat diffusion on a 2D grid: a five-point stencil, with the border held fixed. */
#include "stencil.h"
#include "workload.h"

static NAM void diffuse(const nam_space *space, nam_slice(float) grid, float *out, float rate) {
    size_t i = nam_index(space), width = space->size_x;
    const float *in = grid.ptr;
    if (space->x == 0 || space->y == 0 || space->x == width - 1 || space->y == space->size_y - 1)
        *out = in[i];
    else
        *out = in[i] + rate * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width] - 4.0f * in[i]);
}

static void pose(problem *task) {
    task->width = task->height = by_scale(task, 101, 2048, 8192);
    add_random_floats(task, IN, task->width * task->height, 0, 1);
    add_buffer(task, OUT, ROLE_OUTPUT, ELEMENT_FLOAT, task->width * task->height);
}

static void record(const job *work) {
    nam_run(work->queue, diffuse, nam_gpu_xy(work->width, work->height), SLICE(float, IN), DATA(float, OUT), RATE);
}

static void direct(const job *work) {
    for (size_t i = 0; i < cells_of(work); i++) diffuse(POINT(i), SLICE(float, IN), DATA(float, OUT) + i, RATE);
}

WORKLOAD(stencil, .pose = pose, .record = record, .direct = direct);
