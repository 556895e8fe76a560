/* A square matrix times a vector, with a cell for each row and with a tile for each. On a CPU the matrix fits the
 * last-level cache, and the twin sums along each row with SIMD, in an order that no nam may choose. */
#include "matvec.h"
#include "workload.h"

enum { TILE = 256 };

static NAM_IN_MODE void by_cell(const nam_space *space, nam_slice(float) matrix, nam_slice(float) x, float *y) {
    float sum = 0;
    for (size_t i = 0; i < x.len; i++) sum += matrix.ptr[space->x * x.len + i] * x.ptr[i];
    *y = sum;
}

static NAM_IN_MODE void by_tile(const nam_space *space, nam_slice(float) matrix, nam_slice(float) x,
                                nam_slice_mut(float) y) {
    float sum = 0;
    for (size_t i = space->cell_x; i < x.len; i += TILE) sum += matrix.ptr[space->tile_x * x.len + i] * x.ptr[i];
    sum = nam_tile_reduce(space, NAM_SUM, sum);
    if (space->cell_x == 0) y.ptr[space->tile_x] = sum;
}

static void pose(problem *task) {
    size_t side = task->width = task->height = by_scale(task, 300, 1024, 16384);
    add_random_floats(task, MATRIX, side * side, -1, 1);
    add_random_floats(task, X, side, -1, 1);
    add_buffer(task, Y, ROLE_OUTPUT, ELEMENT_FLOAT, side);
}

static void record_cells(const job *work) {
    nam_run(work->queue, by_cell, nam_gpu_x(work->height), SLICE(float, MATRIX), SLICE(float, X), DATA(float, Y));
}

static void record_tiles(const job *work) {
    nam_run_unchecked(work->queue, by_tile, nam_tiled(nam_gpu_x(work->height * TILE), TILE), SLICE(float, MATRIX),
                      SLICE(float, X), SLICE_MUT(float, Y));
}

static void direct(const job *work) {
    for (size_t row = 0; row < work->height; row++)
        by_cell((nam_space[]){nam_cpu_x(row, work->height)}, SLICE(float, MATRIX), SLICE(float, X),
                DATA(float, Y) + row);
}

#define MATVEC(name, launch)                                                                                     \
    WORKLOAD(name, .pose = pose, .record = launch, .direct = direct, .tolerance = 1e-5, .fused_tolerance = 1e-5, \
             .has_tuned_twin = true)

MATVEC(matvec_cell, record_cells);
MATVEC(matvec_tile, record_tiles);
