/* A nam is compiled a second time as a cell function (see abi/cell_function.h), which the runtime can fuse. */
#ifndef NAM_GPU_FUSION_CELL_FUNCTION_H
#define NAM_GPU_FUSION_CELL_FUNCTION_H

#include "gpu/variant.h"

extern const Target cell_function_target;

/* Of the nam once it is lowered for a GPU. */
bool gains_from_cell_function(const Kernel *nam);

#endif
