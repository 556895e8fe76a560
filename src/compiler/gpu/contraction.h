/* NAM_FAST leaves it to the driver which operations it fuses, and a driver may choose differently in each program that
 * holds the nam. So a nam gets a cell function or coarse variants only if namcc has made those choices for it. */
#ifndef NAM_GPU_CONTRACTION_H
#define NAM_GPU_CONTRACTION_H

#include "ir/ir.h"

/* Fuses what can be, and forbids the rest. Returns false, and changes nothing, if there are more than `most`
 * operations. */
bool fix_contraction(Module module, size_t most);

#endif
