/* The Mandelbrot set, with rows for the teams and columns for their threads, and an explicit number of each. */
#include "program.h"

enum { MOST_STEPS = 200 };

static int n, *image;

static void prepare(void) {
    n = size_for(20, 400, 4096);
    image = random_ints(n * n, 0, 1);
#pragma omp target enter data map(alloc : image[0 : n * n])
}

static void step(void) {
    // host: parallel for schedule(dynamic)
#pragma omp target teams distribute num_teams(n) thread_limit(128)
    for (int row = 0; row < n; row++) {
        float y = 2.4f * row / n - 1.2f;
#pragma omp parallel for
        for (int column = 0; column < n; column++) {
            float x = 3.0f * column / n - 2.1f, real = 0, imaginary = 0;
            int steps = 0;
            for (; steps < MOST_STEPS && real * real + imaginary * imaginary < 4; steps++) {
                float next = real * real - imaginary * imaginary + x;
                imaginary = 2 * real * imaginary + y;
                real = next;
            }
            image[row * n + column] = steps;
        }
    }
}

static double result(void) {
#pragma omp target update from(image[0 : n * n])
    double sum = 0;
    for (int i = 0; i < n * n; i++) sum += image[i] * (1 + i % 7);
    return sum;
}

PROGRAM(mandelbrot, 1e-4)
