/* A problem: sizes and buffers, with seeded random inputs. Running out of memory ends the program. */
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include "job.h"

/* Tiny for checking, then enough to keep a CPU or a large GPU busy and to overflow its cache. */
typedef enum { SCALE_TINY, SCALE_CPU, SCALE_GPU } scale;

/* Only outputs are compared. */
typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_SCRATCH } role;
typedef enum { ELEMENT_BYTE, ELEMENT_UINT32, ELEMENT_FLOAT, ELEMENT_DOUBLE } element;

typedef struct {
    role use;
    element type;
    size_t count, bytes;
    void *host; /* the contents of an input */
} buffer;

typedef struct {
    scale size;
    size_t width, height, depth;
    buffer buffers[MAX_BUFFERS]; /* those not used have no bytes */
    uint64_t random_state;
} problem;

size_t by_scale(const problem *task, size_t tiny, size_t cpu, size_t gpu);

uint32_t random_bits(problem *task);
int random_below(problem *task, int limit);
double random_real(problem *task, double low, double high);

/* Returns room for the contents if the buffer is an input. */
void *add_buffer(problem *task, int index, role use, element type, size_t count);
float *add_random_floats(problem *task, int index, size_t count, float low, float high);
double *add_random_doubles(problem *task, int index, size_t count, double low, double high);
void add_random_integers(problem *task, int index, element type, size_t count);

void problem_free(problem *task);

#endif
