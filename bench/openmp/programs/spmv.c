/* A sparse matrix times a vector. The matrix is a struct whose pointers are attached. */
#include "program.h"

enum { ROW_LENGTH = 9, BAND = 2000 };

typedef struct {
    int rows;
    int *starts, *columns;
    double *values;
} sparse;

static sparse matrix;
static double *in, *out;

static void multiply(const sparse *a, const double *x, double *y) {
    int rows = a->rows;
    // host: parallel for
#pragma omp target teams distribute parallel for
    for (int row = 0; row < rows; row++) {
        double sum = 0;
        for (int k = a->starts[row]; k < a->starts[row + 1]; k++) sum += a->values[k] * x[a->columns[k]];
        y[row] = sum;
    }
}

static void prepare(void) {
    int n = size_for(500, 1 << 19, 1 << 23), count = n * ROW_LENGTH;
    matrix = (sparse){n, random_ints(n + 1, 0, 4), random_ints(count, 0, BAND), random_doubles(count, 0, 1)};
    for (int row = 0; row <= n; row++) matrix.starts[row] = row ? row * ROW_LENGTH - matrix.starts[row] : 0;
    for (int k = 0; k < count; k++) matrix.columns[k] = (matrix.columns[k] + k / ROW_LENGTH) % n;
    in = random_doubles(n, 0, 1), out = random_doubles(n, 0, 1);
#pragma omp target enter data map(to : matrix, matrix.starts[0 : n + 1], matrix.columns[0 : count], \
                                      matrix.values[0 : count])
#pragma omp target enter data map(to : in[0 : n]) map(alloc : out[0 : n])
}

static void step(void) { multiply(&matrix, in, out); }

static double result(void) {
#pragma omp target update from(out[0 : matrix.rows])
    return sum_of_doubles(out, matrix.rows);
}

PROGRAM(spmv, 0)
