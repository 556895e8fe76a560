/* What the GPU's loop optimisations share. A GPU thread waits hundreds of cycles for each load, so they start the loads
 * of later iterations early. That is safe where nothing writes the memory, at least while the loop runs. */
#pragma once

#include "kernel/kernel.h"
#include "transform/clone_loops.h"

/* The innermost loops of reducible functions that have one latch, and are small enough to be worth tuning. */
LoopList find_inner_loops(Module module);

/* Applies `transform` to those loops, in LCSSA form, until the nam has grown enough. It returns about how many
 * instructions it has added: 0 if the loop does not suit it. */
void transform_inner_loops(Kernel *nam, unsigned (*transform)(const Loop *loop));

/* Within a transform: whether it is a load from device memory that nothing writes while the loop runs. */
bool is_steady_load(Value value);
/* Whether it is such a load, and every iteration makes it. */
bool is_hoistable_load(const Loop *loop, Value value);

/* A backward slice: the instructions of a loop that some values depend on. */
typedef struct {
    Map members;
    bool is_opaque; /* some member is neither speculatable nor hoistable, so only running the loop gives it */
    bool has_loads; /* which are hoistable */
    bool has_floats;
    bool varies;          /* from one iteration to the next */
    bool has_long_stride; /* or one of unknown length */
} Slice;

Slice slice_of(const Loop *loop, Value value);
Slice slice_of_exits(const Loop *loop);

/* The step of an induction variable, or 0 if the value is none or its step is no constant. */
int64_t constant_step(const Loop *loop, Value counter);

/* Whether an instruction might keep an iteration from ending, or allocates memory. */
bool is_obstacle(Value instruction);
static inline bool is_obstacle_but_no_collective(Value value) { return is_obstacle(value) && !is_collective(value); }

/* exit_tests.c. One of the conditions under which a loop goes on past an exit. */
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
