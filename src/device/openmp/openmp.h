/* The device's OpenMP library. namcc's passes turn clang's calls of libomp into calls of the functions here, and inline
 * them all; see compiler/openmp/openmp.h. No type here depends on the processor, so one module serves every target. */
#ifndef NAM_DEVICE_OPENMP_H
#define NAM_DEVICE_OPENMP_H

#include "abi/openmp_forms.h"
#include "device/inline.h"

#include <stdbool.h>
#include <stddef.h>

#pragma clang diagnostic ignored "-Wmissing-prototypes" /* passes and users' programs are the only callers */

/* Of omp_sched_t. */
#define STATIC_SCHEDULE 1u
#define MONOTONIC 0x80000000u

/* What a parallel region or a task changes, and gives back at its end. */
typedef struct {
    uint32_t thread, threads; /* in the innermost parallel region */
    uint32_t level;
    uint32_t active_level;  /* that of the one region with several threads, or 0 */
    uint32_t active_thread; /* and the thread's number there */
    uint32_t active_threads;
    uint32_t has_idle_cells; /* that region has barriers, and perhaps fewer threads than the tile has cells */
    uint32_t wanted_threads; /* this and the rest: OpenMP's internal control variables */
    uint32_t is_dynamic, max_active_levels, schedule, chunk;
    uint32_t is_explicit, is_final;
    int32_t default_device;
    uint64_t allocator;
} Task;

_Static_assert(sizeof(Task) <= NAM_OMP_SAVED_BYTES, "namcc makes room for this");

typedef struct {
    Task task;
    uint32_t cell, cells; /* in the tile */
    uint32_t tile, tiles;
    int32_t thread_limit, device_number, device_count;
} Thread;

/* Each cell has its own. Unless a recursive function uses it, it becomes a local variable, and mostly folds away. */
extern Thread __nam_omp_self;
#define self __nam_omp_self

void __nam_sync(void) __attribute__((convergent, nothrow));
uint32_t __nam_is_serial(void) __attribute__((const, nothrow));

/* A barrier of the team's threads. Idle cells meet them there; see __nam_omp_join_team. */
INLINE void sync_team(void) {
    __nam_sync();
    if (self.task.has_idle_cells) __nam_sync();
}

INLINE uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

#endif
