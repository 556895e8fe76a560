/* A seven-point stencil over arrays of variable length, with OpenMP 5's `loop`. */
#include "program.h"

static int n;
static float *cube, *next;

static void diffuse(int side, const float u[side][side][side], float v[side][side][side]) {
    // host: parallel for
#pragma omp target teams loop collapse(3)
    for (int k = 1; k < side - 1; k++)
        for (int j = 1; j < side - 1; j++)
            for (int i = 1; i < side - 1; i++)
                v[k][j][i] = 0.4f * u[k][j][i] + 0.1f * (u[k][j][i - 1] + u[k][j][i + 1] + u[k][j - 1][i] +
                                                         u[k][j + 1][i] + u[k - 1][j][i] + u[k + 1][j][i]);
}

static void prepare(void) {
    n = size_for(12, 200, 512);
    cube = random_floats(n * n * n, 0, 1), next = random_floats(n * n * n, 0, 1);
#pragma omp target enter data map(to : cube[0 : n * n * n], next[0 : n * n * n])
}

static void step(void) {
    diffuse(n, (void *)cube, (void *)next);
    diffuse(n, (void *)next, (void *)cube);
}

static double result(void) {
#pragma omp target update from(cube[0 : n * n * n])
    return sum_of_floats(cube, n * n * n);
}

PROGRAM(heat, 0)
