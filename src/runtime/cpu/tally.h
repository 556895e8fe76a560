/* A nam that is NAM_EXECUTOR_ONLY_COUNTS adds to a tally: a thread's own zeroed copy of its atomic arguments, which is
 * added to the real ones afterwards. */
#ifndef NAM_RUNTIME_CPU_TALLY_H
#define NAM_RUNTIME_CPU_TALLY_H

#include "dispatch.h"

/* Lies in zeroed memory, aligned as an arena. */
typedef struct Tally Tally;

uint64_t tally_bytes(const nam_descriptor *descriptor);

/* Whether the dispatch's atomics fit, and it has enough cells to pay for adding up so many threads' tallies. */
bool tallies_pay(const Dispatch *dispatch, unsigned threads);

/* Returns the arena to run with. A tally that is open for another dispatch is closed first. */
const char *tally_open(Tally *tally, const Dispatch *dispatch);

/* Adds up what it holds, if it is open. */
void tally_close(Tally *tally);

#endif
