/* Which memory each value may point into. Memory is cut into at most 128 regions, by the caller's rules.
 *
 * The analysis ignores the order of instructions, the calling context and offsets within a region. It follows numbers
 * as well as pointers, since C may carry an address in them. */
#ifndef NAM_ANALYSIS_POINTS_TO_H
#define NAM_ANALYSIS_POINTS_TO_H

#include "ir/ir.h"

enum { REGION_COUNT = 128 };

__extension__ typedef unsigned __int128 RegionSet;

#define REGION(index) ((RegionSet)1 << (index))

typedef struct PointsTo PointsTo;

struct PointsTo {
    /* The region of a global variable or an alloca, or what a call of a function with no body returns. */
    RegionSet (*source)(PointsTo *analysis, Value value);
    /* What reading `size` bytes (0: unknown) gives. `type` is NULL for a copy. Optional: the default is the contents.
     */
    RegionSet (*read)(PointsTo *analysis, Value address, uint64_t size, Type type);
    void *rules;

    RegionSet contents[REGION_COUNT]; /* what is stored in each region may point into these */
    Map values;
    bool changed;
};

void solve_points_to(PointsTo *analysis, Module module);

RegionSet regions_of(PointsTo *analysis, Value value);
RegionSet contents_of(const PointsTo *analysis, RegionSet regions);

#endif
