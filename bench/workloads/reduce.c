/* Sums floats in two passes. Each cell strides over the input, and each tile adds its cells' sums up in a tree. */
#include "reduce.h"
#include "workload.h"

static float strided_sum(nam_slice(float) values, size_t first, size_t stride) {
    float sum = 0;
    for (size_t i = first; i < values.len; i += stride) sum += values.ptr[i];
    return sum;
}

static NAM void sum_tiles(const nam_space *space, nam_slice(float) values, nam_slice_mut(float) totals,
                          NAM_TILE float sums[TILE]) {
    size_t cell = space->cell_x;
    sums[cell] = strided_sum(values, space->x, space->size_x);
    nam_sync(space);
    for (size_t half = TILE / 2; half > 0; half /= 2) {
        if (cell < half) sums[cell] += sums[cell + half];
        nam_sync(space);
    }
    if (nam_is_tile_leader(space)) totals.ptr[space->tile_x] = sums[0];
}

static void pose(problem *task) {
    task->width = by_scale(task, 10007, 1 << 24, 1 << 27);
    add_random_floats(task, VALUES, task->width, 0, 1);
    add_buffer(task, PARTIALS, ROLE_OUTPUT, ELEMENT_FLOAT, by_scale(task, 5, 1024, 1024));
    add_buffer(task, TOTAL, ROLE_OUTPUT, ELEMENT_FLOAT, 1);
}

static void record_pass(nam_flow *flow, nam_slice(float) values, nam_slice_mut(float) totals) {
    nam_run_unchecked(flow, sum_tiles, nam_tiled(nam_gpu_x(totals.len * TILE), TILE), values, totals, NAM_TILE_MEM);
}

static void record(const job *work) {
    record_pass(work->queue, SLICE(float, VALUES), SLICE_MUT(float, PARTIALS));
    record_pass(work->queue, SLICE(float, PARTIALS), SLICE_MUT(float, TOTAL));
}

/* Adds in the same order as the tiles do. */
static void direct_pass(nam_slice(float) values, nam_slice_mut(float) totals) {
    for (size_t tile = 0; tile < totals.len; tile++) {
        float sums[TILE];
        for (size_t cell = 0; cell < TILE; cell++)
            sums[cell] = strided_sum(values, tile * TILE + cell, totals.len * TILE);
        for (size_t half = TILE / 2; half > 0; half /= 2)
            for (size_t cell = 0; cell < half; cell++) sums[cell] += sums[cell + half];
        totals.ptr[tile] = sums[0];
    }
}

static void direct(const job *work) {
    direct_pass(SLICE(float, VALUES), SLICE_MUT(float, PARTIALS));
    direct_pass(SLICE(float, PARTIALS), SLICE_MUT(float, TOTAL));
}

WORKLOAD(reduce, .pose = pose, .record = record, .direct = direct);
