/* One OpenMP program of the benchmark. The file programs/NAME.c is plain OpenMP, as a user would write it, and defines:
 *
 *     static void prepare(void)    allocates the data, and maps what stays on the device
 *     static void step(void)       is what gets timed
 *     static double result(void)   sums up the data, after CHECKED_STEPS steps
 *     PROGRAM(NAME, tolerance)     the relative difference that is allowed between two compilers' results
 *
 * In the twin for gcc, a comment `// host: parallel for` becomes that directive, and the device's directives are left
 * out; see twin.sed. */
#ifndef BENCH_OPENMP_PROGRAM_H
#define BENCH_OPENMP_PROGRAM_H

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdlib.h>

enum { CHECKED_STEPS = 2 };

typedef struct {
    const char *name;
    void (*prepare)(void), (*step)(void);
    double (*result)(void);
    double tolerance;
} program;

#define PROGRAM(name, tolerance) const program program_##name = {#name, prepare, step, result, tolerance};

/* Picks a size: for the tests, for a few cores, or for a large GPU. */
int size_for(int tiny, int cpu, int gpu);

/* Numbers from `low` up to `high`, the same in every run. These end the process if there is no memory. */
double *random_doubles(size_t count, double low, double high);
float *random_floats(size_t count, float low, float high);
int *random_ints(size_t count, int low, int high);

/* Sums of magnitudes, with weights that tell one order of the elements from another. */
double sum_of_doubles(const double *values, size_t count);
double sum_of_floats(const float *values, size_t count);

#endif
