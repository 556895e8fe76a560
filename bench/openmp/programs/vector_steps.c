/* A step of a Runge-Kutta method from a small library of vector operations, each of which maps its own arguments. */
#include "program.h"

static int n;
static float *state, *slope, *trial;

static void scale(int count, float factor, const float *x, float *y) {
    // host: parallel for
#pragma omp target teams distribute parallel for map(to : x[0 : count]) map(from : y[0 : count])
    for (int i = 0; i < count; i++) y[i] = factor * x[i];
}

static void add(int count, const float *x, float factor, const float *y, float *sum) {
    // host: parallel for
#pragma omp target teams distribute parallel for map(to : x[0 : count], y[0 : count]) map(from : sum[0 : count])
    for (int i = 0; i < count; i++) sum[i] = x[i] + factor * y[i];
}

static void prepare(void) {
    n = size_for(1000, 1 << 22, 1 << 26);
    state = random_floats(n, 1, 2), slope = random_floats(n, 0, 1), trial = random_floats(n, 0, 1);
#pragma omp target enter data map(to : state[0 : n]) map(alloc : slope[0 : n], trial[0 : n])
}

static void step(void) {
    scale(n, -0.01f, state, slope);
    add(n, state, 0.005f, slope, trial);
    scale(n, -0.01f, trial, slope);
    add(n, state, 0.01f, slope, state);
}

static double result(void) {
#pragma omp target update from(state[0 : n])
    return sum_of_floats(state, n);
}

PROGRAM(vector_steps, 0)
