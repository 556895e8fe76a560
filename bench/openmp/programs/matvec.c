/* A dense matrix times a vector, with a team for each row and a reduction among its threads. */
#include "program.h"

static int n;
static double *matrix, *in, *out;

static void multiply(int size, const double *a, const double *x, double *y) {
    // host: parallel for
#pragma omp target teams distribute map(to : a[0 : size * size], x[0 : size]) map(from : y[0 : size])
    for (int row = 0; row < size; row++) {
        double sum = 0;
        // host: simd reduction(+ : sum)
#pragma omp parallel for reduction(+ : sum)
        for (int column = 0; column < size; column++) sum += a[row * size + column] * x[column];
        y[row] = sum;
    }
}

static void prepare(void) {
    n = size_for(50, 2048, 8192);
    matrix = random_doubles(n * n, 0, 1), in = random_doubles(n, 0, 1), out = random_doubles(n, 0, 1);
#pragma omp target enter data map(to : matrix[0 : n * n], in[0 : n], out[0 : n])
}

static void step(void) { multiply(n, matrix, in, out); }

static double result(void) {
#pragma omp target update from(out[0 : n])
    return sum_of_doubles(out, n);
}

PROGRAM(matvec, 1e-12)
