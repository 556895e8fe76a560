/* Runs one program, and prints the seconds that a step takes, its result and its tolerance. With no arguments, it lists
 * the programs. With --device, it says which size suits the default device.
 *
 *     openmp-nam NAME tiny|cpu|gpu */
#include "program.h"

#include "support.h"

#include <stdio.h>
#include <string.h>

#ifdef __NAMCC__
#include <nam.h>
#endif

#define X(name) extern const program program_##name;
#include "openmp.inc"
#undef X

#define X(name) &program_##name,
static const program *const programs[] = {
#include "openmp.inc"
};
#undef X

enum { PROGRAM_COUNT = sizeof programs / sizeof *programs, SAMPLES = 5 };

static const double warm_up_seconds = 0.3, sample_seconds = 0.02;

static const char *scale;

int size_for(int tiny, int cpu, int gpu) { return !strcmp(scale, "tiny") ? tiny : !strcmp(scale, "cpu") ? cpu : gpu; }

static double random_unit(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (double)(state >> 11) * 0x1p-53;
}

double *random_doubles(size_t count, double low, double high) {
    double *values = must_allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = low + (high - low) * random_unit();
    return values;
}

float *random_floats(size_t count, float low, float high) {
    float *values = must_allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (float)(low + (high - low) * random_unit());
    return values;
}

int *random_ints(size_t count, int low, int high) {
    int *values = must_allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = low + (int)((high - low) * random_unit());
    return values;
}

double sum_of_doubles(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += fabs(values[i]) * (double)(1 + i % 7);
    return sum;
}

double sum_of_floats(const float *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += fabsf(values[i]) * (double)(1 + i % 7);
    return sum;
}

/* Reading the clock waits for the device, so one step cannot fuse with the next. */
static double seconds_per_step(const program *chosen, long steps) {
    double start = omp_get_wtime(), end = start;
    for (long i = 0; i < steps; i++) {
        chosen->step();
        end = omp_get_wtime();
    }
    return (end - start) / (double)steps;
}

static double measure(const program *chosen) {
    double samples[SAMPLES], latest = seconds_per_step(chosen, 1), start = omp_get_wtime();
    if (!strcmp(scale, "tiny")) return latest;
    while (omp_get_wtime() - start < warm_up_seconds)
        latest = seconds_per_step(chosen, 1 + (long)(sample_seconds / latest));
    for (int i = 0; i < SAMPLES; i++) samples[i] = seconds_per_step(chosen, 1 + (long)(sample_seconds / latest));
    return median(samples, SAMPLES);
}

static int name_device(void) {
#ifdef __NAMCC__
    nam_device *device = nam_open(NULL);
    puts(nam_info(device)->is_gpu ? "gpu" : "cpu");
    nam_close(device);
#endif
    return 0;
}

int main(int argc, char **argv) {
    if (argc == 2 && !strcmp(argv[1], "--device")) return name_device();
    for (size_t i = 0; i < PROGRAM_COUNT; i++) {
        const program *chosen = programs[i];
        if (argc == 1) puts(chosen->name);
        if (argc != 3 || strcmp(argv[1], chosen->name) != 0) continue;
        scale = argv[2];
        chosen->prepare();
        for (int step = 0; step < CHECKED_STEPS; step++) chosen->step();
        double result = chosen->result();
        printf("%.6e %.17g %g\n", measure(chosen), result, chosen->tolerance);
        return 0;
    }
    if (argc != 1) fprintf(stderr, "usage: %s [NAME tiny|cpu|gpu]\n", argv[0]);
    return argc == 1 ? 0 : 2;
}
