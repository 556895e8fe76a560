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
} wide_value;

typedef struct {
    Value lanes;   /* truths; NULL if all are active */
    Value is_full; /* an i1, if that is cheaper than looking at the lanes; or NULL */
} lane_mask;

enum { SPILL_SLOTS = 8 };

typedef struct {
    const gang_shapes *shapes;
    const cpu_target *target;
    unsigned lanes;
    bool has_barriers;
    bool unrolls; /* so few accesses need run_every_lane that they may have it */
    Value function;
    map values;
    lane_mask mask; /* of the block being written */
    map spills[SPILL_SLOTS];
} widener;

/* linearize.c. A new function like the entry, which runs the cells from GANG_FIRST on: a whole gang, or those of one
 * that are in the row. */
Value build_gang(const gang_shapes *shapes, const cpu_target *target, bool is_full);

/* values.c */
void widen_instruction(widener *w, Value instruction);
wide_value wide_of(const widener *w, Value value);
void define(widener *w, Value value, wide_value wide);
/* From the vector alone, as the value's shape asks. */
void define_by_vector(widener *w, Value value, Value vector);

Type kept_type(const widener *w, Type scalar);
Value kept_vector(const widener *w, Value value); /* as wide_value has it */
Value vector_of(const widener *w, Value value);   /* as LLVM's instructions take it */
Value keep(const widener *w, Value vector);       /* from the second form to the first */
Value test_of(Value truths);                      /* and back, for truths */

Value splat(const widener *w, Value scalar);
Value lane_steps(const widener *w, Type type, int64_t stride); /* 0, stride, 2 * stride... */
Value add_offset(Value number_or_pointer, Value offset);

Value active_lanes(const widener *w); /* truths */
Value active_and(const widener *w, Value truths);
Value lane_bits(const widener *w, Value truths); /* an integer with a bit for each lane */
Value any_lane(const widener *w, Value truths);
Value both(Value test, Value other); /* either may be NULL, for true */

/* A block right after the current one. */
Block following_block(void);
/* A branch whose first way is the usual one. */
void branch_mostly(Value test, Block usual, Block rare);

/* Writes two ways to one result, of which the first is usual: it is taken if the test is true or NULL. */
typedef Value widening(widener *w, Value instruction);
Value widen_either(widener *w, Value instruction, Value test, widening *usual, widening *rare);

/* comparisons.c */
Value widen_comparison(widener *w, Value comparison);

/* lanes.c. Runs a copy of an instruction for each active lane in turn, and returns the results. */
Value run_each_lane(widener *w, Value instruction);
/* The same with no loop, for when all lanes are active. */
Value run_every_lane(widener *w, Value instruction);

/* schedule.c */
void shorten_chains(Value gang);

/* accesses.c */
void widen_access(widener *w, Value access);

#endif
