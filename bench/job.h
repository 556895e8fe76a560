/* What every implementation of a workload shares, in C or in CUDA: the job that it is given, and the mode that it is
 * compiled in. A source with heavy arithmetic is compiled twice, the second time with BENCH_FAST. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_BUFFERS = 8 };

typedef struct {
    size_t width, height, depth;
    void *data[MAX_BUFFERS]; /* in the memory of the peer that runs the job */
    size_t bytes[MAX_BUFFERS];
    void *queue; /* where a peer that needs one takes its launches */
} job;

/* Starts the whole of a job, and need not wait for it. Doing so again gives the same outputs. */
typedef void launcher(const job *work);

#define DATA(T, buffer) ((T *)work->data[buffer])
#define COUNT(T, buffer) (work->bytes[buffer] / sizeof(T))

#ifdef BENCH_FAST
#define IN_MODE(name) name##_fast
#define MODE_SUFFIX "_fast"
#define BY_MODE(exact, fast) fast
#else
#define IN_MODE(name) name
#define MODE_SUFFIX ""
#define BY_MODE(exact, fast) exact
#endif

/* Marks a function that a nam and its twin both call. */
#ifdef __CUDACC__
#define SHARED static inline __device__
#else
#define SHARED static inline
#endif

#endif
