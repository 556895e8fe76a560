/* A sampled product of dense matrices: for each entry of a sparse one, a subgroup takes the dot product of two rows. */
#include "suite/kernel.h"

enum { ROWS, COLUMNS, WEIGHTS, LEFT, RIGHT, PRODUCTS };
enum { TILE = 256, DEGREE = 16 };

KERNEL void sample(const nam_space *s, nam_slice(int) rows, nam_slice(int) columns, nam_slice(float) left,
                   nam_slice(float) right, const float *weight, float *product, int rank) {
    int lanes = nam_subgroup_size(s), lane = nam_lane(s), first = (int)s->x - lane;
    float mine = 0;
    for (int e = 0; e < lanes; e++) {
        const float *u = left.ptr + rows.ptr[first + e] * rank, *v = right.ptr + columns.ptr[first + e] * rank;
        float sum = 0;
        for (int k = lane; k < rank; k += lanes) sum += u[k] * v[k];
        sum = nam_subgroup_reduce(s, NAM_SUM, sum);
        if (lane == e) mine = sum;
    }
    *product = *weight * mine;
}

static void pose(problem *task) {
    int entries = task->width = by_scale(task, 3, 300, 8000) * TILE, rank = task->height = 96, n = entries / DEGREE;
    int *rows = INPUT(int, ROWS, entries), *columns = INPUT(int, COLUMNS, entries);
    for (int e = 0; e < entries; e++) {
        rows[e] = e / DEGREE;
        columns[e] = random_below(task, n);
    }
    add_random_floats(task, WEIGHTS, entries, 0, 1);
    add_random_floats(task, LEFT, n * rank, -1, 1);
    add_random_floats(task, RIGHT, n * rank, -1, 1);
    OUTPUT(FLOAT, PRODUCTS, entries);
}

static void solve(const job *work) {
    RUN(sample, nam_tiled(nam_gpu_x(work->width), TILE), SLICE(int, ROWS), SLICE(int, COLUMNS), SLICE(float, LEFT),
        SLICE(float, RIGHT), CELLS(float, WEIGHTS), CELLS(float, PRODUCTS), work->height);
}

static void reference(const job *work) {
    int rank = work->height;
    for (size_t e = 0; e < work->width; e++) {
        const float *u = DATA(float, LEFT) + DATA(int, ROWS)[e] * rank,
                    *v = DATA(float, RIGHT) + DATA(int, COLUMNS)[e] * rank;
        double sum = 0;
        for (int k = 0; k < rank; k++) sum += (double)u[k] * v[k];
        DATA(float, PRODUCTS)[e] = (float)(DATA(float, WEIGHTS)[e] * sum);
    }
}

COLLECTIVE_BENCHMARK(sddmm, 1e-5, 1e-5, TUNING);
