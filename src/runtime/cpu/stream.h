/* The cpu device's stream of commands. The functions named cpu_* are those of the back end's table. */
#ifndef NAM_RUNTIME_CPU_STREAM_H
#define NAM_RUNTIME_CPU_STREAM_H

#include "chain.h"
#include "pool.h"

typedef struct Command Command;
typedef struct List List;

typedef struct {
    Pool pool;
    unsigned executor_kind;
    uint64_t memory_left; /* for vectors, in bytes */
    uint64_t cache_bytes;
    uint64_t min_chain_cells; /* with 0, even small dispatches wait, so that they can be chained */
    UpdateLocks locks;
    bool catches_crashes;
    CrashRecord crash;
    double marks[MARK_SLOTS];

    /* Under the device's lock. */
    List *open;
    uint64_t submitted;
    bool runs_at_once; /* all earlier lists have run, and the open one is of small commands */
    bool barrier_due, out_of_memory;

    /* Written by the thread that looks for the next job, and then read by all. */
    const Command *stage;
    size_t stage_length, position; /* in the oldest list */
    Chain chain;
    uint64_t chained; /* dispatches so far, for the tests */

    pthread_mutex_t lock;
    pthread_cond_t progress;
    List *oldest, *newest, *spare;
    _Atomic uint64_t completed;
} Cpu;

void stream_open(Cpu *cpu, unsigned threads, uint32_t abilities);
void cpu_stop(void *state);

nam_status cpu_begin(void *state, uint64_t completed);
void cpu_barrier(void *state);
void cpu_dispatch(void *state, void *program, const nam_push_constants *push, const uint32_t tiles[3]);
void cpu_copy(void *state, Place to, Place from, uint64_t size);
void cpu_fill(void *state, Place to, uint64_t size, uint32_t word);
nam_status cpu_mark(void *state, uint32_t slot);
nam_status cpu_submit(void *state, uint64_t serial, bool for_host);
void cpu_discard(void *state);
nam_status cpu_wait(void *state, uint64_t serial, double seconds, uint64_t *completed);
nam_status cpu_elapsed(void *state, uint32_t from_slot, uint32_t to_slot, double *seconds);

#endif
