/* A twin in OpenCL is one file, NAME.cl. With DEVICE_SIDE it is preprocessed into the text of its kernels; without, it
 * is C that launches them, and KERNEL_FILE names that text. */
#ifndef BENCH_PEERS_OPENCL_H
#define BENCH_PEERS_OPENCL_H

#ifdef DEVICE_SIDE
#ifndef BENCH_FAST
#pragma OPENCL FP_CONTRACT OFF
#endif

/* What the shared headers expect of C. */
#define BENCH_JOB_H
#define SHARED static inline
#define uint32_t uint
#define sqrtf sqrt
#define expf exp
#define logf log
#define fabsf fabs
#define floorf floor
#define fminf fmin
#define fmaxf fmax
/* Their own names that OpenCL has taken. */
#define dot own_dot
#define length own_length
#define mix own_mix
#else
#include "peers/twin.h"

#include <stdbool.h>

/* One or two axes. With no tile, OpenCL chooses. */
typedef struct {
    size_t cells[2], tile[2];
} range;

typedef struct {
    const char *source, *name;
    bool is_fast;
    void *built;
} kernel;

/* Each argument is a buffer or a 64-bit number. A failure shows when the peer waits. */
void launch_kernel(kernel *which, range domain, const uint64_t *arguments, size_t count);

#define BUFFER(index) ((uintptr_t)work->data[index])
#define NUMBER(value) ((uint64_t)(value))
#define LAUNCH(id, domain, ...)                                                         \
    do {                                                                                \
        static kernel which = {kernel_source, #id, BY_MODE(false, true), NULL};         \
        const uint64_t arguments[] = {__VA_ARGS__};                                     \
        launch_kernel(&which, domain, arguments, sizeof arguments / sizeof *arguments); \
    } while (0)

#ifdef KERNEL_FILE
__asm__(".pushsection .rodata\nkernel_source: .incbin \"" KERNEL_FILE "\"\n.byte 0\n.popsection");
extern __attribute__((visibility("hidden"))) const char kernel_source[];
#endif
#endif

#endif
