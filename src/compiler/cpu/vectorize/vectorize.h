/* Makes a nam run a gang of cells at once, one in each lane of the vector instructions, whatever its loops and
 * branches.
 *
 *     prepare.c, objects.c   bring the bound entry to a normal form, with small_integers.c
 *     outline.c              puts its blocks in order
 *     shapes.c               finds what the lanes share, and where they part and meet
 *     hopes.c, lockstep.c    find more to share in the usual gang, and in most iterations of a loop
 *     records.c              finds the accesses to small structs that lie side by side
 *     cost.c, widths.c       say whether vectors would pay, and how many lanes
 *     linearize.c, runs.c    write the new function's control flow, and its loop over gangs
 *     values.c               writes its arithmetic, with comparisons.c and narrowing.c
 *     accesses.c             and its accesses, with bundles.c, lanes.c, patterns.c and streams.c
 *     turns.c, prefetch.c    adapt the habits of GPU code to a CPU's caches,
 *     schedule.c             and to its registers */
#ifndef NAM_CPU_VECTORIZE_VECTORIZE_H
#define NAM_CPU_VECTORIZE_VECTORIZE_H

#include "cpu/executor.h"

/* False if the nam is plainly better left scalar. */
bool may_vectorize(const Executor *code);

/* Whether the nam computes with bytes or shorts, and has nothing else that `legalize` would have to change. */
bool keeps_small_integers(const Kernel *nam);

#endif
