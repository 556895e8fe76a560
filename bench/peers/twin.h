/* For twins that are written in C. */
#ifndef BENCH_PEERS_TWIN_H
#define BENCH_PEERS_TWIN_H

#include "job.h"

#define TWIN(name)                 \
    launcher IN_MODE(twin_##name); \
    void IN_MODE(twin_##name)(const job *work)

#endif
