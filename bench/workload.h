/* A workload: a problem with random inputs, the nams that solve it, and the direct calls that check them.
 *
 * To add one, write workloads/NAME.c and its twins NAME.cu, NAME.omp.c and NAME.cl, and name it in CMakeLists.txt. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "job.h"

#include <nam.h>

/* Tiny for checking, then enough to keep a CPU or a large GPU busy and to overflow its cache. */
typedef enum { SCALE_TINY, SCALE_CPU, SCALE_GPU } scale;

typedef enum { ROLE_INPUT, ROLE_OUTPUT } role;
typedef enum { ELEMENT_BYTE, ELEMENT_UINT32, ELEMENT_FLOAT } element;

typedef struct {
    role role;
    element element;
    size_t count, bytes;
    void *host; /* the contents of an input */
} buffer;

typedef struct {
    scale scale;
    size_t width, height;
    buffer buffers[MAX_BUFFERS]; /* those not used have no bytes */
    uint64_t random_state;
} problem;

typedef struct {
    const char *name;
    void (*pose)(problem *task);
    launcher *record; /* into the flow at job.queue */
    launcher *direct;
    double tolerance; /* the sum of the errors over the sum of the magnitudes; 0 asks for the same bits */
    /* Nonzero to measure overhead: the wall clock's time for the job, wait included, over this many dispatches. */
    size_t dispatches;
    bool has_tuned_twin; /* not idiomatic code, so it stays out of the kernels' mean */
} workload;

#define WORKLOAD(id, ...) const workload IN_MODE(workload_##id) = {.name = #id MODE_SUFFIX, __VA_ARGS__}

#define NAM_IN_MODE BY_MODE(NAM, NAM_FAST)
#define SLICE(T, buffer) ((nam_slice(T)){DATA(T, buffer), COUNT(T, buffer)})
#define SLICE_MUT(T, buffer) ((nam_slice_mut(T)){DATA(T, buffer), COUNT(T, buffer)})

static inline size_t cells_of(const job *work) { return work->width * work->height; }

/* The space for a direct call on the cell with this index. */
#define POINT(index) \
    ((nam_space[]){nam_cpu_xy((index) % work->width, (index) / work->width, work->width, work->height)})

/* For posing a problem. Running out of memory ends the program. */

size_t by_scale(const problem *task, size_t tiny, size_t cpu, size_t gpu);
uint32_t random_bits(problem *task);
/* Returns room for the contents if the buffer is an input. */
void *add_buffer(problem *task, int index, role use, element type, size_t count);
float *add_random_floats(problem *task, int index, size_t count, float low, float high);
void add_random_integers(problem *task, int index, element type, size_t count);

problem problem_pose(const workload *load, scale size);
void problem_free(problem *task);

#endif
