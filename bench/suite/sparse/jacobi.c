/* Jacobi's iteration on a matrix in ELLPACK form, stored by columns, where a negative index ends a row. */
#include "suite/kernel.h"

enum { COLUMNS, VALUES, B, GUESS, EVEN, ODD };
enum { SLOTS = 12, SWEEPS = 4 };

KERNEL void sweep(const nam_space *s, nam_slice(int) columns, nam_slice(double) values, nam_slice(double) x,
                  const double *b, double *next, int n, int slots) {
    int row = s->x;
    double sum = *b, diagonal = 1;
    for (int k = 0; k < slots; k++) {
        int column = columns.ptr[k * n + row];
        if (column < 0) break;
        double value = values.ptr[k * n + row];
        if (column == row) {
            diagonal = value;
            continue;
        }
        sum -= value * x.ptr[column];
    }
    *next = sum / diagonal;
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 1003, 100000, 1000000);
    int *columns = INPUT(int, COLUMNS, SLOTS *n);
    double *values = add_random_doubles(task, VALUES, SLOTS * n, -1, 0);
    for (int row = 0; row < n; row++) {
        int length = 5 + random_below(task, SLOTS - 4), middle = length / 2;
        for (int k = 0; k < SLOTS; k++) {
            int offset = k == middle ? 0 : (k - middle) * 100 + random_below(task, 16);
            columns[k * n + row] = k < length ? (row + offset + n) % n : -1;
        }
        values[middle * n + row] = length;
    }
    add_random_doubles(task, B, n, -1, 1);
    add_random_doubles(task, GUESS, n, -1, 1);
    SCRATCH(double, EVEN, n);
    OUTPUT(DOUBLE, ODD, n);
}

static void solve(const job *work) {
    int n = work->width;
    for (int i = 0, from = GUESS; i < SWEEPS; i++) {
        int to = i % 2 ? ODD : EVEN;
        RUN(sweep, nam_gpu_x(n), SLICE(int, COLUMNS), SLICE(double, VALUES), SLICE(double, from), CELLS(double, B),
            CELLS(double, to), n, SLOTS);
        from = to;
    }
}

BENCHMARK(jacobi, 0, 1e-12, TUNING);
