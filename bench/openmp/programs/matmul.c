/* The textbook matrix product, on memory from omp_target_alloc, as a port from CUDA would have it. */
#include "program.h"

static int n;
static float *left, *right, *product;

static float *copy_to_device(float *host, size_t bytes) {
    float *copy = omp_target_alloc(bytes, omp_get_default_device());
    omp_target_memcpy(copy, host, bytes, 0, 0, omp_get_default_device(), omp_get_initial_device());
    free(host);
    return copy;
}

static void multiply(int size, const float *a, const float *b, float *c) {
    // host: parallel for
#pragma omp target is_device_ptr(a, b, c)
#pragma omp teams distribute parallel for collapse(2) thread_limit(256)
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++) {
            float sum = 0;
            for (int k = 0; k < size; k++) sum += a[i * size + k] * b[k * size + j];
            c[i * size + j] = sum;
        }
}

static void prepare(void) {
    n = size_for(30, 300, 1536);
    size_t bytes = sizeof(float) * n * n;
    left = copy_to_device(random_floats(n * n, 0, 1), bytes);
    right = copy_to_device(random_floats(n * n, 0, 1), bytes);
    product = copy_to_device(random_floats(n * n, 0, 1), bytes);
}

static void step(void) { multiply(n, left, right, product); }

static double result(void) {
    float *host = random_floats(n * n, 0, 1);
    omp_target_memcpy(host, product, sizeof(float) * n * n, 0, 0, omp_get_initial_device(), omp_get_default_device());
    double sum = sum_of_floats(host, n * n);
    free(host);
    return sum;
}

PROGRAM(matmul, 0)
