/* The Mandelbrot set: a tight loop whose length differs from cell to cell. */
#include "mandelbrot.h"
#include "workload.h"

static NAM_IN_MODE void mandelbrot(const nam_space *space, uint32_t *steps, uint32_t limit) {
    nam_float2 uv = nam_uv(space);
    *steps = steps_to_escape(uv.x, uv.y, limit);
}

static void pose(problem *task) {
    /* An odd size would put a row on the real axis, whose points no approximate arithmetic can hold there. */
    task->width = task->height = by_scale(task, 100, 768, 4096);
    add_buffer(task, STEPS, ROLE_OUTPUT, ELEMENT_UINT32, task->width * task->height);
}

static void record(const job *work) {
    nam_run(work->queue, mandelbrot, nam_gpu_xy(work->width, work->height), DATA(uint32_t, STEPS), LIMIT);
}

static void direct(const job *work) {
    for (size_t i = 0; i < cells_of(work); i++) mandelbrot(POINT(i), DATA(uint32_t, STEPS) + i, LIMIT);
}

/* Near the set's edge, one rounding changes the count. */
WORKLOAD(mandelbrot, .pose = pose, .record = record, .direct = direct, .tolerance = BY_MODE(0, 1e-2));
