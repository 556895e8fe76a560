/* Transposes a square matrix through tile memory, so that both the loads and the stores run along rows. */
#include "transpose.h"
#include "workload.h"

static NAM void transpose(const nam_space *space, nam_slice(float) in, nam_slice_mut(float) out,
                          NAM_TILE float block[SIDE][SIDE + 1]) {
    size_t n = space->size_x, x = space->cell_x, y = space->cell_y;
    size_t left = space->tile_x * SIDE, top = space->tile_y * SIDE;
    for (size_t j = 0; j < SIDE; j += ROWS) block[y + j][x] = in.ptr[(top + y + j) * n + left + x];
    nam_sync(space);
    for (size_t j = 0; j < SIDE; j += ROWS) out.ptr[(left + y + j) * n + top + x] = block[x][y + j];
}

static void pose(problem *task) {
    task->width = task->height = by_scale(task, 96, 2048, 8192);
    add_random_floats(task, IN, task->width * task->height, -1, 1);
    add_buffer(task, OUT, ROLE_OUTPUT, ELEMENT_FLOAT, task->width * task->height);
}

static void record(const job *work) {
    nam_space space = nam_tiled(nam_gpu_xy(work->width, work->height / SIDE * ROWS), SIDE, ROWS);
    nam_run_unchecked(work->queue, transpose, space, SLICE(float, IN), SLICE_MUT(float, OUT), NAM_TILE_MEM);
}

static void direct(const job *work) {
    size_t n = work->width;
    for (size_t y = 0; y < n; y++)
        for (size_t x = 0; x < n; x++) DATA(float, OUT)[x * n + y] = DATA(float, IN)[y * n + x];
}

WORKLOAD(transpose, .pose = pose, .record = record, .direct = direct);
