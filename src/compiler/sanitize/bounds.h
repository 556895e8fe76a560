/* The bounds that travel with each pointer, as values of the IR.
 *
 * They follow arithmetic, phis and selects in registers, enter a function as extra parameters, leave it in variables of
 * the cell, and lie in a shadow while the pointer lies in one of the cell's own objects. A pointer that was read from
 * a vector must point into one, and a pointer from anywhere else has unknown bounds. */
#ifndef NAM_SANITIZE_BOUNDS_H
#define NAM_SANITIZE_BOUNDS_H

#include "analysis/points_to.h"
#include "sanitize/objects.h"

typedef struct {
    Value offset, extent;
} Bounds;

typedef struct {
    Kernel *nam;
    ObjectTable objects;
    PointsTo *origins;
    RegionSet shadowed;
    Map known;           /* for each value, the bounds of its members */
    Map sites;           /* by source location */
    Map site_parameters; /* of the library's functions, which have no lines and are told their caller's */
    ValueList open_phis; /* those whose bounds lack their incoming values */
} Tracker;

/* Gives the nam's functions their extra parameters. */
Tracker start_tracking(Kernel *nam);

/* Passes bounds to a call's callee, or to a return's caller, or into the shadow that an instruction writes. */
void pass_bounds_on(Tracker *t, Value instruction);

void finish_tracking(Tracker *t);

/* Moves the insertion point. */
Bounds bounds_of(Tracker *t, Value pointer);

/* The fault site of an instruction's line, as an i32. */
Value site_of(Tracker *t, Value instruction);

#endif
