/* Jacobi's iteration for Laplace's equation, as courses teach it: collapse(2), the largest change, and a swap. */
#include "program.h"

static int n;
static double *grid, *next, change;

static double relax(int side, const double *u, double *v) {
    double error = 0;
    // host: parallel for reduction(max : error)
#pragma omp target teams distribute parallel for collapse(2) reduction(max : error)
    for (int j = 1; j < side - 1; j++)
        for (int i = 1; i < side - 1; i++) {
            v[j * side + i] =
                0.25 * (u[j * side + i - 1] + u[j * side + i + 1] + u[(j - 1) * side + i] + u[(j + 1) * side + i]);
            error = fmax(error, fabs(v[j * side + i] - u[j * side + i]));
        }
    return error;
}

static void prepare(void) {
    n = size_for(40, 2048, 8192);
    grid = random_doubles(n * n, 0, 1), next = random_doubles(n * n, 0, 1);
#pragma omp target enter data map(to : grid[0 : n * n], next[0 : n * n])
}

static void step(void) {
    change = relax(n, grid, next);
    double *old = grid;
    grid = next, next = old;
}

static double result(void) {
#pragma omp target update from(grid[0 : n * n])
    return change * sum_of_doubles(grid, n * n);
}

PROGRAM(laplace, 0)
