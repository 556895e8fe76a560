/* A symmetric Gauss-Seidel sweep over a matrix in compressed rows, with a launch for each colour, forth and back. */
#include "suite/kernel.h"

enum { STARTS, COLUMNS, VALUES, ORDER, RIGHT_SIDE, SOLUTION };
enum { COLOURS = 8 };

KERNEL void relax(const nam_space *s, nam_slice(int) starts, nam_slice(int) columns, nam_slice(double) values,
                  nam_slice(int) order, nam_slice(double) b, nam_slice_mut(double) x, int first) {
    int row = order.ptr[first + (int)s->x];
    double sum = b.ptr[row], diagonal = 1;
    for (int e = starts.ptr[row]; e < starts.ptr[row + 1]; e++) {
        int column = columns.ptr[e];
        if (column == row) {
            diagonal = values.ptr[e];
            continue;
        }
        sum -= values.ptr[e] * x.ptr[column];
    }
    x.ptr[row] = sum / diagonal;
}

/* The matrix couples each point of a cube to the 26 around it. The side is even, so the colours are equally common. */
static void pose(problem *task) {
    int side = by_scale(task, 6, 32, 80), n = task->width = side * side * side, span = 3 * side - 2;
    int *starts = INPUT(int, STARTS, n + 1), *columns = INPUT(int, COLUMNS, span *span *span);
    int *order = INPUT(int, ORDER, n), filled[COLOURS] = {0}, e = 0;
    double *values = add_random_doubles(task, VALUES, span * span * span, -1, -0.5);
    for (int row = 0; row < n; row++) {
        int x = row % side, y = row / side % side, z = row / side / side, colour = x % 2 + y % 2 * 2 + z % 2 * 4;
        order[colour * (n / COLOURS) + filled[colour]++] = row;
        starts[row] = e;
        for (int k = imax(z - 1, 0); k <= imin(z + 1, side - 1); k++) {
            for (int j = imax(y - 1, 0); j <= imin(y + 1, side - 1); j++) {
                for (int i = imax(x - 1, 0); i <= imin(x + 1, side - 1); i++, e++) {
                    columns[e] = (k * side + j) * side + i;
                    if (columns[e] == row) values[e] = 26;
                }
            }
        }
    }
    starts[n] = e;
    add_random_doubles(task, RIGHT_SIDE, n, -1, 1);
    OUTPUT(DOUBLE, SOLUTION, n);
}

static void solve(const job *work) {
    int rows = work->width / COLOURS;
    CLEAR(SOLUTION);
    for (int step = 0; step < 2 * COLOURS - 1; step++) {
        int colour = step < COLOURS ? step : 2 * COLOURS - 2 - step;
        RUN_UNCHECKED(relax, nam_gpu_x(rows), SLICE(int, STARTS), SLICE(int, COLUMNS), SLICE(double, VALUES),
                      SLICE(int, ORDER), SLICE(double, RIGHT_SIDE), SLICE_MUT(double, SOLUTION), colour * rows);
    }
}

BENCHMARK(gauss_seidel, 0, 1e-12, HELD_OUT);
