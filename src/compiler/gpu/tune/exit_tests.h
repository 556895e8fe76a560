/* The conditions under which a loop goes on past an exit. */
#ifndef NAM_GPU_TUNE_EXIT_TESTS_H
#define NAM_GPU_TUNE_EXIT_TESTS_H

#include "gpu/tune/inner_loops.h"

typedef struct {
    Value condition;
    bool wanted; /* the condition's value that stays in the loop */
    /* If it compares a rising induction variable with a loop-invariant bound: the step, and the predicate. Else 0. */
    int64_t step;
    LLVMIntPredicate below; /* ULT, SLT or NE */
} ExitTest;

typedef LIST(ExitTest) ExitTestList;

/* All must pass. A later one may be poison if an earlier one fails. The block ends in a two-way branch. */
ExitTestList tests_at(const Loop *loop, Block exiting);

/* Inserts whether a test passes, given a copy of its condition. */
Value passes(const ExitTest *test, Value condition);

#endif
