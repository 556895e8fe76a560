/* `allocate`: each cell takes a block from the heap, uses it and frees it. `own_memory`: the host fills its own arrays,
 * offloads one loop over them, and reads the result. */
#include "memory.h"
#include "support.h"
#include "workload.h"

static NAM void allocate(const nam_space *space, const uint32_t *key, uint32_t *result) {
    (void)space;
    *result = walk_a_block(*key);
}

static void pose_allocate(problem *task) {
    task->width = by_scale(task, 10007, 1 << 20, 1 << 20);
    add_random_integers(task, KEYS, ELEMENT_UINT32, task->width);
    add_buffer(task, RESULTS, ROLE_OUTPUT, ELEMENT_UINT32, task->width);
}

static void record_allocate(const job *work) {
    nam_run(work->queue, allocate, nam_gpu_x(work->width), DATA(uint32_t, KEYS), DATA(uint32_t, RESULTS));
}

static void direct_allocate(const job *work) {
    for (size_t i = 0; i < work->width; i++) allocate(POINT(i), DATA(uint32_t, KEYS) + i, DATA(uint32_t, RESULTS) + i);
}

WORKLOAD(allocate, .pose = pose_allocate, .record = record_allocate, .direct = direct_allocate, .dispatches = 1);

static NAM void add_thrice(const nam_space *space, const float *x, float *y) {
    (void)space;
    *y += 3 * *x;
}

static float *arrays; /* x, and then y */

static void pose_own_memory(problem *task) {
    task->width = by_scale(task, 10007, 1 << 22, 1 << 24);
    add_buffer(task, RESULTS, ROLE_OUTPUT, ELEMENT_UINT32, 1);
    free(arrays);
    arrays = must_allocate(2 * task->width * sizeof *arrays);
}

/* Wrapping and unwrapping are timed too. */
static void record_own_memory(const job *work) {
    nam_device *device = nam_flow_device(work->queue);
    float *x = arrays, *y = x + work->width;
    nam_vec(float) wrapped = nam_vec_wrap(device, float, arrays, 2 * work->width);
    prepare_arrays(x, y, work->width);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, add_thrice, nam_gpu_x(work->width), x, y);
    if (!nam_flow_end(flow) && !nam_wait(device))
        nam_fill(work->queue, SLICE_MUT(uint32_t, RESULTS), sum_of_array(y, work->width));
    nam_vec_free(&wrapped);
}

static void direct_own_memory(const job *work) {
    float *x = arrays, *y = x + work->width;
    prepare_arrays(x, y, work->width);
    for (size_t i = 0; i < work->width; i++) add_thrice(POINT(i), x + i, y + i);
    *DATA(uint32_t, RESULTS) = sum_of_array(y, work->width);
}

WORKLOAD(own_memory, .pose = pose_own_memory, .record = record_own_memory, .direct = direct_own_memory,
         .dispatches = 1);
