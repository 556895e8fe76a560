/* The measures of a function's size in which LLVM's passes, or a driver's, take more than linear time. */
#pragma once

#include "ir/ir.h"

typedef struct {
    size_t instructions;
    size_t branches;      /* a switch counts once for each case */
    size_t loops;         /* blocks that an edge leads back to */
    size_t phi_entries;   /* in all */
    size_t most_carried;  /* phis in one loop's header */
    size_t longest_block; /* in instructions */
} CodeMetrics;

CodeMetrics measure_function(Value function);

/* For each measure, the most that any one function has. */
CodeMetrics measure_module(Module module);

/* What a function's own code weighs for a GPU's driver, in instructions. */
size_t size_for_driver(Value function);

/* With all calls inlined, the size at which drivers take some tens of seconds. The remedies make code far slower, so
 * the limit is high. */
enum { DRIVER_LIMIT = 50000 };
