/* Estimated trip counts of short loops with constant bounds. They are fit only for heuristics: a loop whose bounds
 * depend on an outer loop's counter is counted for the outer loop's middle iteration. */
#pragma once

#include "analysis/loops.h"

typedef struct {
    Map counters; /* a constant for each phi that counts */
    Map counts;   /* for each loop */
} TripCounts;

TripCounts count_trips(const LoopForest *forest);

/* 0 if it is unknown or large. */
static inline size_t trip_count(const TripCounts *trips, const Loop *loop) {
    return map_get(&trips->counts, loop).number;
}

/* The constant that a value is in the middle iteration, if it depends only on counters; else NULL. */
Value typical_value(const TripCounts *trips, Value value);
