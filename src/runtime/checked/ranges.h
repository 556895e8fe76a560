/* The memory that a pointer stored in a vector may point into, for nams built with --checked. */
#ifndef NAM_RUNTIME_CHECKED_RANGES_H
#define NAM_RUNTIME_CHECKED_RANGES_H

#include "runtime/backend.h"

/* Locked, with a batch open. Writes the ranges to the batch's arena, and tells the block where they are. */
nam_status list_vector_ranges(nam_device *device, nam_status_block *block);

#endif
