/* A barrier that orders device memory too must wait for every access on its way, so only those that need to do so. */
#ifndef NAM_GPU_LOWER_BARRIER_SCOPES_H
#define NAM_GPU_LOWER_BARRIER_SCOPES_H

#include "analysis/origins.h"

/* Flags each barrier TILE_ONLY if no access to shared device memory before it can conflict with one after it. Needs the
 * accesses flagged, and the barriers in the entry. */
void narrow_barriers(const Kernel *nam, PointsTo *origins);

#endif
