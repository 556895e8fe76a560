/* The GPU's stack buffer. */
#ifndef NAM_GPU_LOWER_STACK_H
#define NAM_GPU_LOWER_STACK_H

#include "ir/ir.h"

/* Builds the address at which this cell's part starts. */
Value build_stack_base(void);

#endif
