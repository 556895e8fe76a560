/* A kernel's file as namcc builds it. The same `solve` records into the job's flow or, with none, makes direct calls.
 */
#ifndef BENCH_SUITE_AS_NAM_H
#define BENCH_SUITE_AS_NAM_H

#include "arguments.h"

#include <stdatomic.h>

#define KERNEL static NAM_IN_MODE

#define atomic_add(target, value) atomic_fetch_add_explicit(target, value, memory_order_relaxed)
#define atomic_min(target, value) __c11_atomic_fetch_min(target, value, memory_order_relaxed)

#define RUN(...) RUN_WITH(nam_run, __VA_ARGS__)
#define RUN_UNCHECKED(...) RUN_WITH(nam_run_unchecked, __VA_ARGS__)
#define RUN_WITH(run, nam, domain, ...)                                    \
    do {                                                                   \
        nam_space space_ = domain;                                         \
        size_t cell_ = 0;                                                  \
        if (work->queue)                                                   \
            run(work->queue, nam, space_, __VA_ARGS__);                    \
        else                                                               \
            for (; cell_ < nam_cell_count(&space_); cell_++)               \
                nam((nam_space[]){point_at(&space_, cell_)}, __VA_ARGS__); \
    } while (0)

static inline nam_space point_at(const nam_space *space, size_t cell) {
    size_t row = cell / space->size_x;
    return nam_cpu_xyz(cell % space->size_x, row % space->size_y, row / space->size_y, space->size_x, space->size_y,
                       space->size_z);
}

static inline void clear_buffer(const job *work, int index) {
    if (work->queue)
        nam_fill(work->queue, SLICE_MUT(uint32_t, index), 0);
    else
        memset(work->data[index], 0, work->bytes[index]);
}

static inline void copy_buffer(const job *work, int to, int from) {
    if (work->queue)
        nam_copy(work->queue, SLICE_MUT(uint32_t, to), SLICE(uint32_t, from));
    else
        memcpy(work->data[to], work->data[from], work->bytes[from]);
}

#define CLEAR(buffer) clear_buffer(work, buffer)
#define COPY(to, from) copy_buffer(work, to, from)

enum { TUNING, HELD_OUT };

#define BENCHMARK(name, ...) CHECKED_BY(solve, name, __VA_ARGS__)
#define COLLECTIVE_BENCHMARK(name, ...) CHECKED_BY(reference, name, __VA_ARGS__)
#define CHECKED_BY(oracle, name, exact, loose, set)                                                     \
    WORKLOAD(name, .pose = pose, .record = solve, .direct = oracle, .tolerance = BY_MODE(exact, loose), \
             .fused_tolerance = loose, .held_out = set == HELD_OUT)

#endif
