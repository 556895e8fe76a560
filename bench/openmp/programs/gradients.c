/* Ten steps of conjugate gradients on a tridiagonal system. The host reads two reductions in each. */
#include "program.h"

enum { STEPS = 10 };

static int n;
static double *source, *solution, *residual, *direction, *image;

static void solve(int count, const double *b, double *x, double *r, double *p, double *q) {
    double norm = 0;
    // host: parallel for reduction(+ : norm)
#pragma omp target teams distribute parallel for reduction(+ : norm)
    for (int i = 0; i < count; i++) {
        x[i] = 0, r[i] = p[i] = b[i];
        norm += b[i] * b[i];
    }
    for (int k = 0; k < STEPS; k++) {
        double curvature = 0, next_norm = 0;
        // host: parallel for reduction(+ : curvature)
#pragma omp target teams distribute parallel for reduction(+ : curvature)
        for (int i = 0; i < count; i++) {
            q[i] = 2.1 * p[i] - (i > 0 ? p[i - 1] : 0) - (i < count - 1 ? p[i + 1] : 0);
            curvature += p[i] * q[i];
        }
        double alpha = norm / curvature;
        // host: parallel for reduction(+ : next_norm)
#pragma omp target teams distribute parallel for reduction(+ : next_norm)
        for (int i = 0; i < count; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            next_norm += r[i] * r[i];
        }
        double beta = next_norm / norm;
        // host: parallel for
#pragma omp target teams distribute parallel for
        for (int i = 0; i < count; i++) p[i] = r[i] + beta * p[i];
        norm = next_norm;
    }
}

static void prepare(void) {
    n = size_for(500, 1 << 18, 1 << 22);
    source = random_doubles(n, 0, 1), solution = random_doubles(n, 0, 1), residual = random_doubles(n, 0, 1);
    direction = random_doubles(n, 0, 1), image = random_doubles(n, 0, 1);
#pragma omp target enter data map(to : source[0 : n]) map(alloc : solution[0 : n], residual[0 : n])
#pragma omp target enter data map(alloc : direction[0 : n], image[0 : n])
}

static void step(void) { solve(n, source, solution, residual, direction, image); }

static double result(void) {
#pragma omp target update from(solution[0 : n])
    return sum_of_doubles(solution, n);
}

PROGRAM(gradients, 1e-9)
