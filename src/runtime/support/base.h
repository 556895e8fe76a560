/* Arithmetic, time and forks, as the whole runtime uses them. */
#ifndef NAM_RUNTIME_SUPPORT_BASE_H
#define NAM_RUNTIME_SUPPORT_BASE_H

#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

/* Begins a function that runs in the child of each fork. The child has none of the parent's other threads, so a lock
 * that one of them held is never released, and what that lock guarded may be half changed. */
#define IN_FORKED_CHILD                                                                                         \
    static void in_forked_child(void);                                                                          \
    __attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, in_forked_child); } \
    static void in_forked_child(void)

/* glibc's, for C++'s thread_local. At exit, the exiting thread's destructors run before all exit handlers. It keeps the
 * library that holds `anchor` loaded. */
int add_thread_destructor(void (*destructor)(void *), void *argument, void *anchor) __asm__("__cxa_thread_atexit_impl");

static inline uint64_t min(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t max(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint64_t divide_up(uint64_t value, uint64_t unit) { return value / unit + (value % unit != 0); }

/* `unit` is a power of two. */
static inline uint64_t align_up(uint64_t value, uint64_t unit) { return (value + unit - 1) & ~(unit - 1); }

/* The product, or UINT64_MAX if it overflows, which is beyond every limit. */
static inline uint64_t saturating_mul(uint64_t a, uint64_t b) {
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
