/* The measures of code in which LLVM's passes take more than linear time. */
#ifndef NAM_ANALYSIS_BULK_H
#define NAM_ANALYSIS_BULK_H

#include "ir/ir.h"

typedef struct {
    size_t instructions;
    size_t branches;      /* a switch counts once for each case */
    size_t loops;         /* blocks that an edge leads back to */
    size_t phi_entries;   /* in all */
    size_t most_carried;  /* phis in one loop's header */
    size_t longest_block; /* in instructions */
} Bulk;

Bulk bulk_of(Value function);

/* For each measure, the most that one function of the module has. */
Bulk greatest_bulk(Module module);

#endif
