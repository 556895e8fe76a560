/* One budget for the growth of a whole nam by unrolling, whether LLVM or the driver does it. */
#ifndef NAM_TRANSFORM_UNROLL_BUDGET_H
#define NAM_TRANSFORM_UNROLL_BUDGET_H

#include "ir/ir.h"

/* Needs variables in registers. Changes nothing in a module that is within the budget. */
void budget_unrolling(Module module);

#endif
