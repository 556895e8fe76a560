/* The product of two square matrices, blocked twice: for tile memory, and for each cell's registers. */
#include "sgemm.h"
#include "workload.h"

static NAM_IN_MODE void multiply(const nam_space *space, nam_slice(float) a, nam_slice(float) b, nam_slice_mut(float) c,
                                 size_t n, NAM_TILE float a_panel[DEPTH][SIDE], NAM_TILE float b_panel[DEPTH][SIDE]) {
    size_t x = space->cell_x, y = space->cell_y, top = space->tile_y * SIDE, left = space->tile_x * SIDE;
    float sums[PATCH][PATCH] = {0};
    for (size_t first = 0; first < n; first += DEPTH) {
        for (size_t load = 0; load < LOADS; load++) {
            size_t i = (load * TILE + y) * TILE + x;
            a_panel[i % DEPTH][i / DEPTH] = a.ptr[(top + i / DEPTH) * n + first + i % DEPTH];
            b_panel[i / SIDE][i % SIDE] = b.ptr[(first + i / SIDE) * n + left + i % SIDE];
        }
        nam_sync(space);
        for (size_t k = 0; k < DEPTH; k++)
            for (size_t i = 0; i < PATCH; i++)
                for (size_t j = 0; j < PATCH; j++) sums[i][j] += a_panel[k][y * PATCH + i] * b_panel[k][j * TILE + x];
        nam_sync(space);
    }
    for (size_t i = 0; i < PATCH; i++)
        for (size_t j = 0; j < PATCH; j++) c.ptr[(top + y * PATCH + i) * n + left + j * TILE + x] = sums[i][j];
}

static void pose(problem *task) {
    size_t n = task->width = task->height = by_scale(task, 2, 4, 32) * SIDE;
    add_random_floats(task, A, n * n, -1, 1);
    add_random_floats(task, B, n * n, -1, 1);
    add_buffer(task, C, ROLE_OUTPUT, ELEMENT_FLOAT, n * n);
}

static void record(const job *work) {
    size_t n = work->width;
    nam_run_unchecked(work->queue, multiply, nam_tiled(nam_gpu_xy(n / PATCH, n / PATCH), TILE, TILE), SLICE(float, A),
                      SLICE(float, B), SLICE_MUT(float, C), n, NAM_TILE_MEM, NAM_TILE_MEM);
}

static void direct(const job *work) {
    size_t n = work->width;
    for (size_t row = 0; row < n; row++) {
        for (size_t column = 0; column < n; column++) {
            float sum = 0;
            for (size_t k = 0; k < n; k++) sum += DATA(float, A)[row * n + k] * DATA(float, B)[k * n + column];
            DATA(float, C)[row * n + column] = sum;
        }
    }
}

WORKLOAD(sgemm, .pose = pose, .record = record, .direct = direct, .tolerance = BY_MODE(0, 1e-5));
