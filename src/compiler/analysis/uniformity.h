/* What may differ between the cells of a tile.
 *
 * Differences start at a cell's position, its own elements and the results of atomics. They spread through data, and
 * through control: what lies between a divergent branch and the point where its paths meet again is reached by some
 * cells only. Paths that end in a failure do not count. Needs the IR before the entry is built. */
#ifndef NAM_ANALYSIS_UNIFORMITY_H
#define NAM_ANALYSIS_UNIFORMITY_H

#include "analysis/origins.h"

typedef struct {
    Map divergent; /* the set of values that may differ; a function stands for its result */
    Map deciders;  /* for a block that only some cells reach, the branch that makes it so */
} Uniformity;

Uniformity find_uniformity(const Kernel *nam, PointsTo *origins);

#endif
