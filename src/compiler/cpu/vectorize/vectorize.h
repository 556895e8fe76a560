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

#include "cpu/passes.h"

/* Takes the place of bind_to_row. False, with nothing changed, if the nam is better left scalar. */
bool vectorize(Executor *code);

/* Takes the place of `legalize`, if it returns true. */
bool keep_small_integers(Kernel *nam);

/* Leaves two-way branches, one return, loops with one way in and one way back, and a phi for each value that leaves a
 * loop. A cell fails by a call of FAIL_IF, which is no branch: the first lane to fail ends the gang. */
void prepare_control_flow(Value gang);
#define FAIL_IF "nam.fail_if" /* void (i1 fails, then as FAIL_CELL) */

/* Makes each of the cell's objects one for the whole gang, in which LANE finds the cell's part. */
void widen_objects(Value gang, unsigned lanes);

#endif
