/* A kernel's file as gcc builds it: each launch is a parallel loop with the kernel inlined. */
#ifndef BENCH_SUITE_AS_OPENMP_H
#define BENCH_SUITE_AS_OPENMP_H

#include "arguments.h"
#include "peers/twin.h"

#include <omp.h>

#define KERNEL static inline __attribute__((always_inline))

#define PLAIN(target) ((__typeof__((void)0, *(target)) *)(target))
#define atomic_add(target, value)                \
    ({                                           \
        __auto_type sum_ = PLAIN(target);        \
        __typeof__(*sum_) term_ = (value), old_; \
        _Pragma("omp atomic capture") {          \
            old_ = *sum_;                        \
            *sum_ += term_;                      \
        }                                        \
        old_;                                    \
    })

static inline void atomic_min(_Atomic int *target, int value) {
    int *least = PLAIN(target);
#pragma omp atomic compare
    *least = value < *least ? value : *least;
}

/* The threads share the rows, or stretches of the only row. A private copy of the job stays in registers. */
// clang-format off
#define RUN(nam, domain, ...)                                                              \
    do {                                                                                   \
        nam_space space_ = domain;                                                         \
        int width_ = space_.size_x, height_ = space_.size_y, depth_ = space_.size_z;       \
        int parts_ = height_ * depth_ == 1 ? omp_get_max_threads() : 1;                    \
        job job_ = *work;                                                                  \
        _Pragma("omp parallel for collapse(3) firstprivate(job_)")                         \
        for (int z_ = 0; z_ < depth_; z_++)                                                \
            for (int y_ = 0; y_ < height_; y_++)                                           \
                for (int part_ = 0; part_ < parts_; part_++) {                             \
                    const job *work = &job_;                                               \
                    int end_ = (long)width_ * (part_ + 1) / parts_;                        \
                    for (int x_ = (long)width_ * part_ / parts_; x_ < end_; x_++) {        \
                        int cell_ = (z_ * height_ + y_) * width_ + x_;                     \
                        nam_space at_ = nam_cpu_xyz(x_, y_, z_, width_, height_, depth_);  \
                        (void)cell_, nam(&at_, __VA_ARGS__);                               \
                    }                                                                      \
                }                                                                          \
    } while (0)
// clang-format on
#define RUN_UNCHECKED RUN
#pragma GCC diagnostic ignored "-Wshadow" /* of `work` */

#define CLEAR(buffer) memset(work->data[buffer], 0, work->bytes[buffer])
#define COPY(to, from) memcpy(work->data[to], work->data[from], work->bytes[from])

#define BENCHMARK(name, ...) \
    TWIN(name) { solve(work); }
#define COLLECTIVE_BENCHMARK(...)

#endif
