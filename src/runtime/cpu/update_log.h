/* Makes the atomic updates that an executor has logged. Addresses fall into bins, and each bin has a lock. Under the
 * locks, a batch of updates takes only plain accesses. The result is that of some order of the updates. */
#ifndef NAM_RUNTIME_CPU_UPDATE_LOG_H
#define NAM_RUNTIME_CPU_UPDATE_LOG_H

#include "abi/executor.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { MAX_UPDATE_BINS = 64 };

/* All of a device's threads share these. */
typedef struct {
    unsigned bins; /* a power of two */
    struct {
        char apart[NAM_EXECUTOR_LINE];
        atomic_bool is_held;
    } of[MAX_UPDATE_BINS];
} UpdateLocks;

/* `locks` must be zeroed. */
void update_locks_init(UpdateLocks *locks, unsigned threads);

uint64_t update_log_bytes(void);

/* `memory` is zeroed, or held a log that was closed. Without locks, the updates are made atomically. */
nam_update_log *update_log_open(void *memory, const nam_executor *executor, UpdateLocks *locks);

/* Makes all the updates that are left. */
void update_log_close(nam_update_log *log);

/* Closes a log after a crash, which may have come in the middle of an update. It drops those that are left. */
void update_log_abandon(nam_update_log *log);

#endif
