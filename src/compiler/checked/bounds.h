/* The bounds that travel with each pointer, as values of the IR.
 *
 * They follow arithmetic, phis and selects in registers, enter a function as extra parameters, leave it in variables of
 * the cell, and lie in a shadow while the pointer lies in one of the cell's own objects. A pointer from anywhere else
 * has unknown bounds. */
#ifndef NAM_CHECKED_BOUNDS_H
#define NAM_CHECKED_BOUNDS_H

#include "analysis/origins.h"
#include "checked/objects.h"

typedef struct {
    Value offset, extent;
} bounds;

typedef struct {
    kernel *nam;
    object_table objects;
    points_to *origins;
    region_set shadowed;
    map known;            /* for each value, the bounds of its members */
    map sites;            /* by source location */
    map site_parameters;  /* of the library's functions, which have no lines and are told their caller's */
    value_list open_phis; /* those whose bounds lack their incoming values */
} tracker;

/* Gives the nam's functions their extra parameters. */
tracker start_tracking(kernel *nam);

/* Passes bounds to a call's callee, or to a return's caller, or into the shadow that an instruction writes. */
void pass_bounds_on(tracker *t, Value instruction);

void finish_tracking(tracker *t);

/* Moves the insertion point. */
bounds bounds_of(tracker *t, Value pointer);

/* The fault site of an instruction's line, as an i32. */
Value site_of(tracker *t, Value instruction);

#endif
