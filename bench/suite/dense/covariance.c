/* The covariance matrix of a table with a row for each sample. Tiles on and above the diagonal stage centred blocks of
 * the table in tile memory, and write both halves. */
#include "suite/kernel.h"

enum { TABLE, MEANS, COVARIANCE };
enum { TILE = 16 };

KERNEL void average(const nam_space *s, nam_slice(double) table, double *mean, int variables, int samples) {
    int j = s->x;
    double sum = 0;
    for (int k = 0; k < samples; k++) sum += table.ptr[k * variables + j];
    *mean = sum / samples;
}

HELPER double centred(const double *table, const double *means, int k, int j, int variables, int samples) {
    return k < samples && j < variables ? table[k * variables + j] - means[j] : 0;
}

KERNEL void covary(const nam_space *s, nam_slice(double) table, nam_slice(double) means, nam_slice_mut(double) out,
                   int variables, int samples) {
    NAM_TILE double left[TILE][TILE], right[TILE][TILE];
    int tx = s->cell_x, ty = s->cell_y, first_row = s->tile_y * TILE, first_column = s->tile_x * TILE;
    if (first_column < first_row) return;
    double sum = 0;
    for (int base = 0; base < samples; base += TILE) {
        left[ty][tx] = centred(table.ptr, means.ptr, base + ty, first_row + tx, variables, samples);
        right[ty][tx] = centred(table.ptr, means.ptr, base + ty, first_column + tx, variables, samples);
        nam_sync(s);
        for (int k = 0; k < TILE; k++) sum += left[k][ty] * right[k][tx];
        nam_sync(s);
    }
    int i = first_row + ty, j = first_column + tx;
    if (i <= j && j < variables) out.ptr[i * variables + j] = out.ptr[j * variables + i] = sum / (samples - 1);
}

static void pose(problem *task) {
    int variables = task->width = by_scale(task, 21, 200, 1000), samples = task->height = by_scale(task, 37, 300, 4000);
    add_random_doubles(task, TABLE, variables * samples, 0, 10);
    SCRATCH(double, MEANS, variables);
    OUTPUT(DOUBLE, COVARIANCE, variables * variables);
}

static void solve(const job *work) {
    int variables = work->width, samples = work->height, side = (variables + TILE - 1) / TILE * TILE;
    RUN(average, nam_gpu_x(variables), SLICE(double, TABLE), CELLS(double, MEANS), variables, samples);
    RUN_UNCHECKED(covary, nam_tiled(nam_gpu_xy(side, side), TILE, TILE), SLICE(double, TABLE), SLICE(double, MEANS),
                  SLICE_MUT(double, COVARIANCE), variables, samples);
}

static void reference(const job *work) {
    int n = work->width, samples = work->height;
    const double *table = DATA(double, TABLE);
    double *means = DATA(double, MEANS), *out = DATA(double, COVARIANCE);
    for (int j = 0; j < n; j++) {
        double sum = 0;
        for (int k = 0; k < samples; k++) sum += table[k * n + j];
        means[j] = sum / samples;
    }
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < samples; k++) sum += (table[k * n + i] - means[i]) * (table[k * n + j] - means[j]);
            out[i * n + j] = sum / (samples - 1);
        }
    }
}

COLLECTIVE_BENCHMARK(covariance, 0, 1e-12, HELD_OUT);
