/* A set of numbers, as sorted intervals that neither overlap nor touch. Zero is the empty set. */
#ifndef NAM_RUNTIME_SUPPORT_INTERVALS_H
#define NAM_RUNTIME_SUPPORT_INTERVALS_H

#include "containers.h"

typedef struct {
    uint64_t begin, end;
} Interval;

typedef LIST(Interval) IntervalSet;

static inline bool is_empty(Interval interval) { return interval.begin >= interval.end; }

/* Cannot fail if the list has room for one more. */
nam_status intervals_add(IntervalSet *set, Interval more);

/* The first part of `within` that the set lacks; empty if it has all. */
Interval intervals_first_gap(const IntervalSet *set, Interval within);

#endif
