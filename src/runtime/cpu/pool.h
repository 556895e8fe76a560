/* Threads that share out the numbered pieces of one job at a time. There is no leader: the last thread to finish a
 * job looks for the next job. */
#ifndef NAM_RUNTIME_CPU_POOL_H
#define NAM_RUNTIME_CPU_POOL_H

#include "runtime/support/error.h"

#include <pthread.h>
#include <stdatomic.h>

enum { CACHE_LINE = 64 };

typedef struct Worker Worker;

typedef struct {
    /* Set by the owner. `thread` is below `size`. */
    uint64_t extra_stack_bytes; /* for each thread, if the system grants them */
    unsigned size;
    void *context;
    void (*run_piece)(void *context, uint64_t piece, unsigned thread);
    uint64_t (*next_job)(void *context, unsigned thread); /* returns its number of pieces, or 0 to go idle */

    Worker *workers;
    unsigned started;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    atomic_uint sleepers;
    atomic_bool stopping;

    /* A job has a ticket for each of its shares. Their numbers run on from job to job. */
    unsigned shares;
    _Atomic uint64_t ticket_limit;
    char apart[CACHE_LINE]; /* padding against false sharing with what idle threads poll */
    _Atomic uint64_t next_ticket, unfinished;
    char also_apart[CACHE_LINE];
    atomic_bool is_all_claimed; /* every piece has a thread */
} Pool;

/* Starts the threads, unless they run already. Fewer than `size` will do; none is an error. */
nam_status pool_start(Pool *pool);

/* Has a thread of an idle pool ask for the next job. */
void pool_wake(Pool *pool);

/* The pool must be idle. */
void pool_stop(Pool *pool);

/* Waits a moment for `counter` to pass `value`, without sleeping. Returns whether it has. */
bool spin_until_past(const _Atomic uint64_t *counter, uint64_t value, double seconds);

#endif
