/* The demo's scene, one ray to a pixel: long, branching code with many square roots and divisions. */
#include "raymarch.h"
#include "workload.h"

static NAM_IN_MODE void render(const nam_space *space, uint32_t *pixel) {
    nam_float2 ndc = nam_ndc(space);
    vec3 color = scene_color(ndc.x * nam_aspect_ratio(space), ndc.y);
    *pixel = nam_rgb_color(color.x, color.y, color.z);
}

static void pose(problem *task) {
    task->width = by_scale(task, 96, 640, 3840);
    task->height = task->width / 16 * 9;
    add_buffer(task, PIXELS, ROLE_OUTPUT, ELEMENT_BYTE, task->width * task->height * sizeof(uint32_t));
}

static void record(const job *work) {
    nam_run(work->queue, render, nam_gpu_xy(work->width, work->height), DATA(uint32_t, PIXELS));
}

static void direct(const job *work) {
    for (size_t i = 0; i < cells_of(work); i++) render(POINT(i), DATA(uint32_t, PIXELS) + i);
}

WORKLOAD(raymarch, .pose = pose, .record = record, .direct = direct, .tolerance = BY_MODE(0, 1e-3));
