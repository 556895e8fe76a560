/* Privatised reduction. A nam that is NAM_EXECUTOR_ONLY_COUNTS may add to each thread's own zeroed copy of its atomic
 * arguments. The copies are added to the real arguments afterwards. */
#ifndef NAM_RUNTIME_CPU_PRIVATE_COUNTERS_H
#define NAM_RUNTIME_CPU_PRIVATE_COUNTERS_H

#include "dispatch.h"

/* One thread's copy. It lies in zeroed memory that is aligned as an argument buffer. */
typedef struct PrivateCounters PrivateCounters;

uint64_t private_counters_bytes(const nam_descriptor *descriptor);

/* Whether the dispatch's atomics fit, and it has enough cells to pay for adding up so many threads' copies. */
bool private_counters_pay(const Dispatch *dispatch, unsigned threads);

/* Returns the argument buffer to run with. Counters that are open for another dispatch are closed first. */
const char *private_counters_open(PrivateCounters *counters, const Dispatch *dispatch);

/* Adds the counts to the real arguments, if the counters are open. */
void private_counters_close(PrivateCounters *counters);

#endif
