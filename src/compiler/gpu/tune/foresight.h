/* What can be known of a loop's later iterations without running it. */
#ifndef NAM_GPU_TUNE_FORESIGHT_H
#define NAM_GPU_TUNE_FORESIGHT_H

#include "gpu/tune/inner_loops.h"
#include "kernel/kernel.h"

/* Marks the loads from device memory that nothing writes, which the rest of this file goes by. */
void mark_early_loads(const Kernel *nam);

/* Whether it is such a load, and every iteration makes it. */
bool is_early_load(const InnerLoop *loop, Value value);

/* What some values need of the loop. */
typedef struct {
    Map seen;
    bool needs_loads, needs_floats; /* the loads are early ones */
    bool is_unknown;                /* they cannot be had without running the loop */
    bool varies;                    /* from one iteration to the next */
    bool strides;                   /* by steps that are large, or of unknown size */
} Needs;

Needs needs_of(const InnerLoop *loop, Value value);
Needs needs_of_exits(const InnerLoop *loop);

/* Whether its bounds seem to come from a vector, and so to differ from cell to cell. */
bool has_lengths_from_memory(const InnerLoop *loop);

/* What a header's phi, or the sum that it takes next, grows by in each iteration; 0 if that is no constant. */
int64_t step_of(const InnerLoop *loop, Value counter);

/* Whether the loop calls nothing that could keep an iteration from ending, and allocates nothing. */
bool is_plain_loop(const InnerLoop *loop, bool may_be_collective);

#endif
