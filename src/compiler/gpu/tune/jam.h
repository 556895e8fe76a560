/* Unroll-and-jam across cells: one invocation runs the code of several cells, its *copies*, interleaved. What the
 * copies agree on is computed once, and their loops and barriers merge. After Magni, Dubach and O'Boyle, "A large-scale
 * cross-architecture evaluation of thread-coarsening".
 *
 *     for (k...) sum += a[y][k] * b[k][x];   =>   for (k...) { t = b[k][x]; sum0 += a[y][k] * t;
 *                                                                           sum1 += a[y + 1][k] * t; }
 *
 * Where the copies may branch apart, they run that branch's region one after another. If its condition depends only on
 * their positions, the region is versioned: they stay together if they turn out to agree. */
#pragma once

#include "analysis/divergence.h"

typedef struct {
    DivergenceInfo info; /* between the copies */
    Value entry;
    Value seed;    /* an i32 in the entry block, which sets the copies apart */
    Map versioned; /* the branches */
} JamPlan;

/* The entry must be the only function, be reducible, and have one return. */
JamPlan *plan_jam(Value entry, Value seed);

typedef struct {
    /* The shares of a cell's cost that all copies pay once, and that they pay one after another. Loops are weighted. */
    double shared, serial;
    bool loads_apart_in_loop; /* some loop has a load that they do not share */
} JamCosts;

JamCosts weigh_jam(const JamPlan *plan);

/* Replaces the entry's body. Copy i takes `seed * factor + i` for the seed, and has its own objects. */
void jam(JamPlan *plan, unsigned factor);
