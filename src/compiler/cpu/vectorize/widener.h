/* Writing the function for a gang. A block of it runs only while some lane is active there, so whatever is uniform
 * stays scalar code, loads and divisions included. Idle lanes compute rubbish, but touch no memory and never trap. */
#ifndef NAM_CPU_VECTORIZE_WIDENER_H
#define NAM_CPU_VECTORIZE_WIDENER_H

#include "cpu/vectorize/shapes.h"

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

typedef struct Run Run;

typedef struct {
    const GangShapes *shapes;
    const InstructionSet *isa;
    unsigned lanes;
    bool prefetches;
    bool unrolls; /* so few accesses need run_every_lane that they may have it */
    Value function;
    Run *run; /* or NULL */
    Map streamed_slots, stencil_rows;
    Map values;
    LaneMask mask; /* of the block being written */
    Map spills[SPILL_SLOTS];
} Widener;

/* linearize.c. A new function like the entry, which runs the cells from GANG_FIRST on: a whole gang, or those of one
 * that are in the row. With a run's shapes it runs whole gangs for as long as it can, and returns the next cell. */
Value build_gang(const GangShapes *shapes, const InstructionSet *isa, bool is_full);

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

/* An instruction's value in lane 0, from its operands'. */
Value first_lane(const Widener *w, Value instruction);

Value spread(const Widener *w, Value scalar, int64_t stride);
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

/* narrowing.c */
Value widen_division(Widener *w, Value division);
Value widen_cast(Widener *w, Value cast);

/* runs.c. Opens the loop over a run's gangs, and goes on in its body. */
void open_run(Widener *w);
void end_gang(const Widener *w); /* in a run or not */
/* Lane 0's value of a hope, or of what was computed before the run; else NULL. */
Value known_in_run(const Widener *w, Value instruction);
Value value_at_start(const Widener *w, Value steady);

/* patterns.c. One lane's value as scalar code, for an access whose lanes are all active. Its calls share `spilled`,
 * which starts empty. */
Value scalar_lane(Widener *w, Value access, Map *spilled, Value value, unsigned lane);
/* Whether that takes no vector. */
bool follows_pattern(const GangShapes *shapes, Value value);

/* lanes.c. Runs a copy of an instruction for each active lane in turn, and returns the results. */
Value run_each_lane(Widener *w, Value instruction);
/* The same with no loop, for when all lanes are active. */
Value run_every_lane(Widener *w, Value instruction);

/* A loop over the active lanes. */
typedef struct {
    Value lane, rest;
    Block body;
} LaneLoop;

LaneLoop open_lane_loop(const Widener *w);
void close_lane_loop(LaneLoop loop);
/* A variable that holds nothing from one instruction to the next. Calls with the same small index and type share it. */
Value spill_slot(Widener *w, unsigned index, Type type);
/* Puts a value where lane_of can reach its lanes. */
Value spill_value(Widener *w, unsigned index, Value value);
Value lane_of(const Widener *w, Value value, Value spilled, Value lane);

/* prefetch.c. Fetches what a contiguous access will need later, if it is in a tile or among a run's stencil rows. */
void prefetch_ahead(const Widener *w, Value access);
/* The same for the first and the last lane of one that follows_pattern, when all are active. */
void prefetch_pattern(Widener *w, Value access);
Map find_stencil_rows(const GangShapes *shapes);

/* accesses.c */
void widen_access(Widener *w, Value access);

/* bundles.c. False if the access is in no bundle. */
bool widen_in_bundle(Widener *w, Value access);

/* streams.c. The set of slots whose stores may bypass the caches. */
Map find_streamed_slots(const GangShapes *shapes);
bool may_stream(const Widener *w, Value access);
/* Writes vectors end to end, in place of a store whose lanes are all active, or of its bundle. */
void store_vectors(const Widener *w, Value store, ValueList vectors, Value address);

#endif
