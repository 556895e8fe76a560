/* Each public call works in the default floating-point environment, and leaves the caller's as it found it. Otherwise
 * the caller's traps would fire in a driver or in the idle lanes of a nam on the cpu device, its rounding and flushing
 * would reach the constants that a driver folds, and a driver's threads would inherit all three. */
#ifndef NAM_RUNTIME_FLOAT_ENVIRONMENT_H
#define NAM_RUNTIME_FLOAT_ENVIRONMENT_H

#include <fenv.h>
#include <stdbool.h>

typedef struct {
    bool is_saved;
    unsigned mxcsr;
    fenv_t saved;
} FloatEnvironment;

/* On x86-64 <fenv.h> takes a hundred nanoseconds for the x87's state, so it is called only if SSE's is unusual. */
static inline void float_environment_enter(FloatEnvironment *caller) {
#ifdef __x86_64__
    enum { STICKY_FLAGS = 0x3F, DEFAULT_CONTROLS = 0x1F80 };
    caller->mxcsr = __builtin_ia32_stmxcsr();
    caller->is_saved = (caller->mxcsr & ~(unsigned)STICKY_FLAGS) != DEFAULT_CONTROLS;
#else
    caller->is_saved = true;
#endif
    if (!caller->is_saved) return;
    fegetenv(&caller->saved);
    fesetenv(FE_DFL_ENV);
}

static inline void float_environment_leave(const FloatEnvironment *caller) {
    if (caller->is_saved) fesetenv(&caller->saved);
#ifdef __x86_64__
    if (__builtin_ia32_stmxcsr() != caller->mxcsr) __builtin_ia32_ldmxcsr(caller->mxcsr);
#endif
}

/* A statement whose effect lasts until the end of the enclosing block. */
#define USE_DEFAULT_FLOAT_ENVIRONMENT()                                         \
    FloatEnvironment caller_ __attribute__((cleanup(float_environment_leave))); \
    float_environment_enter(&caller_)

#endif
