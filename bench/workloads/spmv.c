/* A sparse matrix in compressed rows, times a vector: one cell to a row, with uneven rows and scattered loads. */
#include "spmv.h"
#include "workload.h"

static NAM void multiply_row(const nam_space *space, nam_slice(uint32_t) starts, nam_slice(uint32_t) columns,
                             nam_slice(float) values, nam_slice(float) x, float *y) {
    float sum = 0;
    for (uint32_t i = starts.ptr[space->x]; i < starts.ptr[space->x + 1]; i++)
        sum += values.ptr[i] * x.ptr[columns.ptr[i]];
    *y = sum;
}

/* A row has 4 to 20 entries, in random columns of a band that starts at the diagonal. */
static void pose(problem *task) {
    enum { BAND = 4096 };
    size_t rows = task->width = by_scale(task, 5003, 1 << 19, 1 << 22);
    uint32_t *starts = add_buffer(task, STARTS, ROLE_INPUT, ELEMENT_UINT32, rows + 1);
    starts[0] = 0;
    for (size_t row = 0; row < rows; row++) starts[row + 1] = starts[row] + 4 + random_bits(task) % 17;
    uint32_t *columns = add_buffer(task, COLUMNS, ROLE_INPUT, ELEMENT_UINT32, starts[rows]);
    for (size_t row = 0; row < rows; row++)
        for (uint32_t i = starts[row]; i < starts[row + 1]; i++)
            columns[i] = (uint32_t)((row + random_bits(task) % BAND) % rows);
    add_random_floats(task, VALUES, starts[rows], -1, 1);
    add_random_floats(task, X, rows, -1, 1);
    add_buffer(task, Y, ROLE_OUTPUT, ELEMENT_FLOAT, rows);
}

static void record(const job *work) {
    nam_run(work->queue, multiply_row, nam_gpu_x(work->width), SLICE(uint32_t, STARTS), SLICE(uint32_t, COLUMNS),
            SLICE(float, VALUES), SLICE(float, X), DATA(float, Y));
}

static void direct(const job *work) {
    for (size_t i = 0; i < work->width; i++)
        multiply_row(POINT(i), SLICE(uint32_t, STARTS), SLICE(uint32_t, COLUMNS), SLICE(float, VALUES), SLICE(float, X),
                     DATA(float, Y) + i);
}

WORKLOAD(spmv, .pose = pose, .record = record, .direct = direct);
