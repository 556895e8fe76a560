/* What dispatch.c and its twins share. */
#ifndef BENCH_WORKLOADS_DISPATCH_H
#define BENCH_WORKLOADS_DISPATCH_H

#include "job.h"

#include <stdbool.h>

enum { FIRST, ROWS };
enum { CELLS = 32, DISPATCHES = 1000 };

typedef void stepper(const job *work, const uint32_t *from, uint32_t *to);

/* One dispatch for each row, which reads the row before if `chained`, and FIRST otherwise. */
static inline void fill_rows(const job *work, stepper *dispatch, bool chained) {
    const uint32_t *from = DATA(uint32_t, FIRST);
    for (size_t i = 0; i < COUNT(uint32_t, ROWS); i += CELLS) {
        dispatch(work, from, DATA(uint32_t, ROWS) + i);
        if (chained) from = DATA(uint32_t, ROWS) + i;
    }
}

#endif
