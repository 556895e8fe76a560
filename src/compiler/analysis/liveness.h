/* Keeping values in variables across the points where a pass is about to cut the control flow. */
#ifndef NAM_ANALYSIS_LIVENESS_H
#define NAM_ANALYSIS_LIVENESS_H

#include "ir/ir.h"

/* For each of the blocks, which have no phis: the instructions whose values are live on entry, but for the entry
 * block's allocas. */
ValueList *live_values(Value function, BlockList blocks);

/* Gives a value a variable: it is stored there when made, and loaded at each use. sroa undoes this. */
Value demote_to_variable(Value instruction);

#endif
