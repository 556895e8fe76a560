/* The file nams/NAME.c has the loops of programs/NAME.c as nams. It includes that program, which is then built for the
 * host alone and supplies the data and the result, and defines:
 *
 *     static void upload(void)     copies the data to vectors
 *     static void run(void)        is what gets timed; the caller waits for the device
 *     static void download(void)   copies back what the result needs */
#ifndef BENCH_OPENMP_NAMS_TWIN_H
#define BENCH_OPENMP_NAMS_TWIN_H

#include "program.h"

#include <nam.h>
#include <stdatomic.h>

enum { TILE = 256 };

static nam_device *device;

#define UPLOAD(T, host, count) nam_vec_from(device, T, host, (size_t)(count))

static inline void must(nam_status status) {
    if (status != NAM_OK) exit(1);
}

/* Reduces what the tiles have left, ends the flow, and waits for the result. */
static inline double finish_reduction(nam_flow *flow, nam_op op, nam_vec(double) parts, nam_vec(double) result) {
    double value;
    nam_reduce(flow, result.slice_mut, op, parts.slice);
    must(nam_flow_end(flow));
    must(nam_read(result, &value));
    return value;
}

#undef PROGRAM
#define PROGRAM(name, tolerance)                         \
    static void upload(void), run(void), download(void); \
    static void prepare_twin(void) {                     \
        device = nam_open(NULL);                         \
        prepare();                                       \
        upload();                                        \
    }                                                    \
    static void step_twin(void) {                        \
        (void)step, run();                               \
        must(nam_wait(device));                          \
    }                                                    \
    static double result_of_twin(void) {                 \
        download();                                      \
        return result();                                 \
    }                                                    \
    const program program_##name = {#name, prepare_twin, step_twin, result_of_twin, tolerance};

#endif
