/* Predicated load hoisting: the loads of a region without loops move to its start, each under the condition that it
 * would have run, so that they are all in flight together. */
#pragma once

#include "analysis/graph.h"

/* Moves the loads that have this flag to new blocks before the region, and returns the first of those. The region's
 * first block is its one way in, and has no phi. */
#define HOISTABLE "nam.hoistable"
Block hoist_loads(FlowGraph region);
