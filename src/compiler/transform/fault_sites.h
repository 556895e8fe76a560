/* How a pass makes a cell fail at run time. A fault site is a source line and a message in the descriptor. */
#pragma once

#include "kernel/kernel.h"

/* A new fault site at the instruction's line, as the i32 that INTRINSIC_FAIL takes. */
Value add_fault_site(Kernel *nam, Value instruction, uint32_t code, const char *text);

/* Ends the current block with a failure at that site. */
void build_failure(Value site);
