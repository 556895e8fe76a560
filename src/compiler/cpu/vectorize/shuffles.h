/* Turning records into a vector for each of their units, and back. With n units in a record, a gang's records fill n
 * vectors.
 *
 * Most shuffles are cheap only within 16 bytes. So the lanes are cut into groups, and the records of one group are
 * sorted by themselves: they fill n pieces, each with as many units as the group has lanes. */
#ifndef NAM_CPU_VECTORIZE_SHUFFLES_H
#define NAM_CPU_VECTORIZE_SHUFFLES_H

#include "ir/ir.h"

typedef struct {
    unsigned lanes, group; /* powers of two */
    unsigned units;        /* in a record */
} Sorting;

/* The pieces are in the order of memory. */
Value *units_from_pieces(Sorting s, const Value *pieces);

/* Returns whole vectors, in the order of memory. */
Value *records_from_units(Sorting s, const Value *units);

/* `count` lanes of the two vectors, laid end to end: the lane `first`, and then one at every `step`. */
Value take_lanes(Value a, Value b, unsigned count, int first, int step);

#endif
