/* A nam that is NAM_EXECUTOR_ONLY_COUNTS adds to a tally: a thread's own zeroed copy of its atomic arguments, which is
 * added to the real ones afterwards. */
#ifndef NAM_RUNTIME_CPU_PRIVATE_COUNTERS_H
#define NAM_RUNTIME_CPU_PRIVATE_COUNTERS_H

#include "dispatch.h"

/* Lies in zeroed memory, aligned as an arena. */
typedef struct PrivateCounters PrivateCounters;

uint64_t private_counters_bytes(const nam_descriptor *descriptor);

/* Whether the dispatch's atomics fit, and it has enough cells to pay for adding up so many threads' tallies. */
bool private_counters_pay(const Dispatch *dispatch, unsigned threads);

/* Returns the arena to run with. A tally that is open for another dispatch is closed first. */
const char *private_counters_open(PrivateCounters *counters, const Dispatch *dispatch);

/* Adds up what it holds, if it is open. */
void private_counters_close(PrivateCounters *counters);

#endif
