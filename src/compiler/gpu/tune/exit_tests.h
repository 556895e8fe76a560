/* The conditions under which a loop goes on past an exit. */
#ifndef NAM_GPU_TUNE_EXIT_TESTS_H
#define NAM_GPU_TUNE_EXIT_TESTS_H

#include "gpu/tune/inner_loops.h"

typedef struct {
    Value condition;
    bool wanted;
    /* If it holds a rising counter below a fixed bound, its two operands: the step, and how they must compare. */
    int64_t step;
    LLVMIntPredicate below; /* ULT, SLT or NE */
} ExitTest;

typedef LIST(ExitTest) ExitTestList;

/* All must pass. A later one may be poison if an earlier one fails. The block ends in a two-way branch. */
ExitTestList tests_at(const InnerLoop *loop, Block exiting);

/* Inserts whether a test passes, given a copy of its condition. */
Value passes(const ExitTest *test, Value condition);

#endif
