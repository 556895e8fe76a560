/* Floating-point contraction, for a nam that is compiled to several forms. */
#pragma once

#include "kernel/kernel.h"

/* Whether NAM_FAST or -ffp-contract has left a code generator any choice. */
bool may_contract(Module module);

/* Fuses every multiplication and addition that NAM_FAST allows, and forbids the driver to fuse others. Returns false,
 * and changes nothing, if the module has more than `most` operations that may be contracted. */
bool fix_contraction(Module module, size_t most);
