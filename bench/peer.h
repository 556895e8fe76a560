/* A peer is one way to run the workloads: Nam itself, direct calls, CUDA, OpenMP or PoCL.
 *
 * Those that need more than libnam are modules, peers/NAME.so beside the program, so that it runs without them. A
 * module exports `peer bench_peer`, and a launcher `twin_WORKLOAD` for each workload that it has. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "job.h"

#include <stdbool.h>

enum { MAX_SAMPLES = 8 };

typedef struct peer peer;

/* Functions that fail say why on stderr. All of them wait for their work. */
struct peer {
    const char *name;
    bool (*open)(peer *self); /* fills in `device`, `is_gpu` and `fuses` */
    void (*close)(peer *self);
    void *(*allocate)(peer *self, size_t bytes);
    void (*release)(peer *self, void *data, size_t bytes);
    bool (*upload)(peer *self, void *data, const void *host, size_t bytes);
    bool (*download)(peer *self, void *host, const void *data, size_t bytes);
    bool (*run)(peer *self, launcher *launch, const job *work);
    /* Launches count + 1 times in a row, and times all but the first on the device's clock. NULL where there is no such
     * clock. `count` is at most MAX_SAMPLES. */
    bool (*time)(peer *self, launcher *launch, const job *work, double *seconds, size_t count);

    char device[256];
    bool is_gpu;
    bool fuses; /* whether even its exact twins fuse multiplications with additions */
    void *state;
};

#endif
