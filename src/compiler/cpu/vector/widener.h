/* Writing the function for a gang. A block of it runs only while some lane is active there, so whatever is uniform
 * stays scalar code, loads and divisions included. Idle lanes compute rubbish, but touch no memory and never trap. */
#ifndef NAM_CPU_VECTOR_WIDENER_H
#define NAM_CPU_VECTOR_WIDENER_H

#include "cpu/vector/shapes.h"

/* What stands for a value. Without mask registers, a vector of truths has all bits of each 32-bit lane alike. */
typedef struct {
    Value scalar; /* lane 0's, if it has a stride */
    Value holds;  /* an i1: whether that stride holds. NULL if it is exact. */
    Value vector; /* NULL if the stride is exact */
} WideValue;

typedef struct {
    Value lanes;   /* truths; NULL if all are active */
    Value is_full; /* an i1, if that is cheaper than looking at the lanes; or NULL */
} LaneMask;

enum { SPILL_SLOTS = 8 };

typedef struct {
    const GangShapes *shapes;
    const CpuTarget *target;
    unsigned lanes;
    bool prefetches;
    bool unrolls; /* so few accesses need run_every_lane that they may have it */
    Value function;
    Block declines; /* if the shapes have hopes */
    Map values;
    LaneMask mask; /* of the block being written */
    Map spills[SPILL_SLOTS];
} Widener;

/* linearize.c. A new function like the entry, which runs the cells from GANG_FIRST on: a whole gang, or those of one
 * that are in the row. */
Value build_gang(const GangShapes *shapes, const CpuTarget *target, bool is_full);

/* values.c */
void widen_instruction(Widener *w, Value instruction);
WideValue wide_of(const Widener *w, Value value);
void define(Widener *w, Value value, WideValue wide);
/* From the vector alone, as the value's shape asks. */
void define_by_vector(Widener *w, Value value, Value vector);

Type kept_type(const Widener *w, Type scalar);
Value kept_vector(const Widener *w, Value value); /* as WideValue has it */
Value vector_of(const Widener *w, Value value);   /* as LLVM's instructions take it */
Value keep(const Widener *w, Value vector);       /* from the second form to the first */
Value test_of(Value truths);                      /* and back, for truths */

Value splat(const Widener *w, Value scalar);
Value lane_steps(const Widener *w, Type type, int64_t stride); /* 0, stride, 2 * stride... */
Value add_offset(Value number_or_pointer, Value offset);

Value active_lanes(const Widener *w); /* truths */
Value active_and(const Widener *w, Value truths);
Value lane_bits(const Widener *w, Value truths); /* an integer with a bit for each lane */
Value any_lane(const Widener *w, Value truths);
Value is_mask_full(const Widener *w); /* an i1; NULL if it always is */
Value stride_holds(const Widener *w, Value instruction);
Value both(Value test, Value other); /* either may be NULL, for true */

/* A block right after the current one. */
Block following_block(void);
/* A branch whose first way is the usual one. */
void branch_mostly(Value test, Block usual, Block rare);

/* Writes two ways to one result, of which the first is usual: it is taken if the test is true or NULL. */
typedef Value Widening(Widener *w, Value instruction);
Value widen_either(Widener *w, Value instruction, Value test, Widening *usual, Widening *rare);

/* comparisons.c */
Value widen_comparison(Widener *w, Value comparison);
/* Scalar tests for a comparison that has a stepping_operand. They may be false for no reason. */
Value lanes_agree(const Widener *w, Value comparison);
Value holds_in_every_lane(const Widener *w, Value comparison);

/* hopes.c */
void check_hope(const Widener *w, Value instruction);

/* patterns.c. One lane's value as scalar code, for an access whose lanes are all active. */
Value scalar_lane(const Widener *w, Value access, Value value, unsigned lane);
/* Whether that takes no vector. */
bool follows_pattern(const GangShapes *shapes, Value value);

/* lanes.c. Runs a copy of an instruction for each active lane in turn, and returns the results. */
Value run_each_lane(Widener *w, Value instruction);
/* The same with no loop, for when all lanes are active. */
Value run_every_lane(Widener *w, Value instruction);

/* schedule.c */
void shorten_chains(Value gang);

/* prefetch.c. Fetches what a contiguous access will need in the next row and in the next tile. */
void prefetch_ahead(const Widener *w, Value access);

/* accesses.c */
void widen_access(Widener *w, Value access);

#endif
