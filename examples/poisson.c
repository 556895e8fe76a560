/* Solves Poisson's equation on the unit square by conjugate gradients, in plain OpenMP. It includes nothing of Nam's:
 *
 *     namcc -O2 -fopenmp -fopenmp-targets=nam poisson.c -o poisson
 *     clang -O2 -fopenmp --offload-arch=native poisson.c -o poisson -lm
 *     gcc -O2 -fopenmp poisson.c -o poisson -lm
 *
 *     poisson [SIDE]
 *
 * The source term is made from a known solution, so the program can check its answer. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_SIDE = 16384 };

static const double tolerance = 1e-10;

/* Zero on the square's edges. The five-point stencil is exact for it, since it is a cubic in each variable. */
static double known_solution(double x, double y) { return 16 * x * x * (1 - x) * y * (1 - y); }

/* Minus the Laplacian of that. */
static double source(double x, double y) { return 32 * (x * x * (1 - x) - (1 - 3 * x) * y * (1 - y)); }

/* Each grid has `side` points along an edge, and is zero on the edges. */
static void apply_stencil(int side, const double *in, double *out) {
#pragma omp target teams distribute parallel for collapse(2)
    for (int row = 1; row < side - 1; row++)
        for (int column = 1; column < side - 1; column++) {
            int at = row * side + column;
            out[at] = 4 * in[at] - in[at - 1] - in[at + 1] - in[at - side] - in[at + side];
        }
}

static double dot(int count, const double *a, const double *b) {
    double sum = 0;
#pragma omp target teams distribute parallel for map(tofrom : sum) reduction(+ : sum)
    for (int i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

/* y = a x + b y */
static void combine(int count, double a, const double *x, double b, double *y) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++) y[i] = a * x[i] + b * y[i];
}

/* All four grids start as zeros, but for the right-hand side in `residual`. Returns the number of steps. */
static int solve(int side, double *solution, double *residual, double *direction, double *image) {
    int count = side * side, steps = 0;
#pragma omp target data map(tofrom : solution[0 : count]) \
    map(to : residual[0 : count], direction[0 : count], image[0 : count])
    {
        double norm = dot(count, residual, residual), goal = tolerance * tolerance * norm;
        for (double previous = norm; norm > goal && steps < count; steps++) {
            combine(count, 1, residual, norm / previous, direction);
            apply_stencil(side, direction, image);
            double length = norm / dot(count, direction, image);
            combine(count, length, direction, 1, solution);
            combine(count, -length, image, 1, residual);
            previous = norm;
            norm = dot(count, residual, residual);
        }
    }
    return steps;
}

int main(int argc, char **argv) {
    char *end = "";
    long side = argc > 1 ? strtol(argv[1], &end, 10) : 512;
    if (argc > 2 || *end || side < 3 || side > LARGEST_SIDE) {
        fprintf(stderr, "usage: poisson [SIDE], with a side from 3 to %d\n", LARGEST_SIDE);
        return 2;
    }
    long count = side * side;
    double *grids = calloc(4 * (size_t)count, sizeof *grids), spacing = 1.0 / (double)(side - 1);
    if (!grids) {
        perror("poisson");
        return 1;
    }
    double *solution = grids, *residual = grids + count;
    for (long row = 1; row < side - 1; row++)
        for (long column = 1; column < side - 1; column++)
            residual[row * side + column] = spacing * spacing * source(column * spacing, row * spacing);

    double start = omp_get_wtime();
    int steps = solve((int)side, solution, residual, grids + 2 * count, grids + 3 * count);
    double seconds = omp_get_wtime() - start, error = 0;

    for (long row = 0; row < side; row++)
        for (long column = 0; column < side; column++) {
            double difference = fabs(solution[row * side + column] - known_solution(column * spacing, row * spacing));
            if (!(difference <= error)) error = difference;
        }
    printf("%ld x %ld points: %d steps in %.3f s, largest error %.1e\n", side, side, steps, seconds, error);
    free(grids);
    return !(error < 1e-6);
}
