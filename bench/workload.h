/* A workload: a problem with random inputs, the nams that solve it, and the direct calls that check them.
 *
 * To add one, write workloads/NAME.c and its twins NAME.cu, NAME.omp.c and NAME.cl, and name it in CMakeLists.txt.
 * A kernel of the suite takes less: see suite/kernel.h. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "problem.h"

#include <nam.h>

typedef struct {
    const char *name;
    void (*pose)(problem *task);
    launcher *record; /* into the flow at job.queue */
    launcher *direct;
    double tolerance;       /* the sum of the errors over the sum of the magnitudes; 0 asks for the same bits */
    double fused_tolerance; /* in its place, for a peer that fuses multiplications with additions */
    /* Nonzero to measure overhead: the wall clock's time for the job, wait included, over this many dispatches. */
    size_t dispatches;
    bool has_tuned_twin; /* not idiomatic code, so it stays out of the kernels' mean */
    bool held_out;       /* a kernel of the suite that nobody may tune Nam for */
} workload;

#define WORKLOAD(id, ...) const workload IN_MODE(workload_##id) = {.name = #id MODE_SUFFIX, __VA_ARGS__}

#define NAM_IN_MODE BY_MODE(NAM, NAM_FAST)
#define SLICE(T, buffer) ((nam_slice(T)){DATA(T, buffer), COUNT(T, buffer)})
#define SLICE_MUT(T, buffer) ((nam_slice_mut(T)){DATA(T, buffer), COUNT(T, buffer)})

static inline size_t cells_of(const job *work) { return work->width * work->height; }

/* The space for a direct call on the cell with this index. */
#define POINT(index) \
    ((nam_space[]){nam_cpu_xy((index) % work->width, (index) / work->width, work->width, work->height)})

problem problem_pose(const workload *load, scale size);

#endif
