/* Each public call works in the default floating-point environment, and leaves the caller's as it found it. Otherwise
 * the caller's traps would fire in a driver or in the idle lanes of a nam on the cpu device, its rounding and flushing
 * would reach the constants that a driver folds, and a driver's threads would inherit all three. */
#ifndef NAM_RUNTIME_SUPPORT_FLOAT_ENVIRONMENT_H
#define NAM_RUNTIME_SUPPORT_FLOAT_ENVIRONMENT_H

#include <fenv.h>
#include <stdbool.h>

typedef struct {
    bool is_saved;
    unsigned mxcsr;
    fenv_t saved;
} FloatEnvironment;

#ifdef __x86_64__
enum { STICKY_FLAGS = 0x3F, DEFAULT_SSE_CONTROLS = 0x1F80, DEFAULT_X87_CONTROLS = 0x37F };

/* The C library keeps some of its flags in the x87, whatever unit the program computes with. */
static inline bool x87_is_default(void) {
    unsigned short controls, status;
    __asm__ volatile("fnstcw %0\n\tfnstsw %1" : "=m"(controls), "=a"(status));
    return controls == DEFAULT_X87_CONTROLS && !(status & STICKY_FLAGS);
}
#endif

/* On x86-64 <fenv.h> takes a hundred nanoseconds, so it is called only for a state that is unusual. */
static inline void float_environment_enter(FloatEnvironment *caller) {
#ifdef __x86_64__
    caller->mxcsr = __builtin_ia32_stmxcsr();
    caller->is_saved = (caller->mxcsr & ~(unsigned)STICKY_FLAGS) != DEFAULT_SSE_CONTROLS || !x87_is_default();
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
    if (!caller->is_saved && !x87_is_default()) fesetenv(FE_DFL_ENV);
    if (__builtin_ia32_stmxcsr() != caller->mxcsr) __builtin_ia32_ldmxcsr(caller->mxcsr);
#endif
}

/* A statement whose effect lasts until the end of the enclosing block. */
#define USE_DEFAULT_FLOAT_ENVIRONMENT()                                         \
    FloatEnvironment caller_ __attribute__((cleanup(float_environment_leave))); \
    float_environment_enter(&caller_)

#endif
