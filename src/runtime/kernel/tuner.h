/* Autotuning. A dispatch that keeps coming back is timed in its other forms (see form.h), on the program's own
 * launches, and the fastest stays. The winner goes to the disk cache, so that the next process needs no trials.
 *
 * No launch waits for any of this. A thread compiles one rival form at a time, and only for dispatches that have
 * already taken a while in all. Everything here needs the device's lock. */
#ifndef NAM_RUNTIME_KERNEL_TUNER_H
#define NAM_RUNTIME_KERNEL_TUNER_H

#include "form.h"

/* What the encoder must do besides the dispatch. */
typedef struct {
    bool is_timed; /* mark `slot` before it and the next slot after it, with a barrier on each side */
    uint32_t slot;
    bool is_unsettled; /* later launches may get a better form */
} Advice;

/* May give the launch another program and grid. With `may_time`, the open list is about to get the dispatch. */
Advice tuner_advise(KernelCache *cache, Launch *launch, bool may_time);

/* After a batch has failed: forgets the timings that were never submitted. */
void tuner_drop_unsubmitted(KernelCache *cache);

/* Gives up the lock while it waits for the compiling thread. With `stops`, no other is started. */
void tuner_await_compiler(KernelCache *cache, bool stops);

void tuner_forget(KernelCache *cache, Kernel *kernel);

#endif
