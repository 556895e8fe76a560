/* Which memory each value may point into. Memory is cut into at most 128 regions, by the caller's rules.
 *
 * The analysis ignores the order of instructions, the calling context and offsets within a region. It follows numbers
 * as well as pointers, since C may carry an address in them. */
#ifndef NAM_ANALYSIS_POINTS_TO_H
#define NAM_ANALYSIS_POINTS_TO_H

#include "ir/ir.h"

enum { REGION_COUNT = 128 };

__extension__ typedef unsigned __int128 region_set;

#define REGION(index) ((region_set)1 << (index))

typedef struct points_to points_to;

struct points_to {
    /* The region of a global variable or an alloca, or what a call of a function with no body returns. */
    region_set (*source)(points_to *analysis, Value value);
    /* What reading `size` bytes (0: unknown) gives. `type` is NULL for a copy. Optional: the default is the contents.
     */
    region_set (*read)(points_to *analysis, Value address, uint64_t size, Type type);
    void *rules;

    region_set contents[REGION_COUNT]; /* what is stored in each region may point into these */
    map values;
    bool changed;
};

void solve_points_to(points_to *analysis, Module module);

region_set regions_of(points_to *analysis, Value value);
region_set contents_of(const points_to *analysis, region_set regions);

#endif
