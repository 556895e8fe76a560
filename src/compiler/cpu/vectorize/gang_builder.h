/* Writing the function that runs a gang. Each of its blocks runs only while some lane is active there, so whatever is
 * uniform stays scalar code, loads and divisions included. Idle lanes compute rubbish, but touch no memory and never
 * trap.
 *
 * A mask has a truth value for each lane. Without mask registers it is promoted: its lanes are i32, all ones or all
 * zeros, which keeps LLVM from packing them. */
#pragma once

#include "cpu/vectorize/shapes.h"
#include "ir/build.h"

/* What stands for one of the entry's values. */
typedef struct {
    Value scalar; /* lane 0's value, if it has a stride */
    Value holds;  /* an i1: whether that stride holds. NULL if it is exact. */
    Value vector; /* promoted, if it is a mask; NULL if the stride is exact */
} GangValue;

typedef struct {
    Value lanes;   /* a mask; NULL if all are active */
    Value is_full; /* an i1 that is cheaper than looking at the lanes, and may be false for no reason; or NULL */
} LaneMask;

enum { SPILL_SLOTS = 8 };

typedef struct MainLoop MainLoop;

typedef struct {
    const GangShapes *shapes;
    const InstructionSet *isa;
    unsigned lanes;
    Value function;
    bool prefetches_tiles;
    bool unrolls_lanes;  /* so few accesses are scattered that each may have a copy for every lane */
    MainLoop *main_loop; /* or NULL */
    Map nontemporal_slots, stencil_rows;
    Map values;
    LaneMask mask; /* of the block being written */
    Map spills[SPILL_SLOTS];
} GangBuilder;

/* linearize.c. A new function like the entry, which runs the cells from GANG_FIRST on: a full gang, or else those of
 * one that are in the row. A main loop runs full gangs for as long as it can, and returns the next cell. */
Value build_gang(const GangShapes *shapes, bool is_full);

/* The same for a callee, whose variant has been declared. */
void build_variant(const GangShapes *shapes);

/* calls.c */
Value declare_variant(const GangShapes *shapes);
LaneMask receive_arguments(GangBuilder *g);
bool vectorize_call(GangBuilder *g, Value call); /* false if the callee has no variant */

/* gang_builder.c */
GangValue gang_value(const GangBuilder *g, Value value);
static inline Value scalar_of(const GangBuilder *g, Value value) { return gang_value(g, value).scalar; }
void define(GangBuilder *g, Value value, GangValue form);
/* From the vector alone, as the value's shape asks. */
void define_by_vector(GangBuilder *g, Value value, Value vector);

Type vector_type(const GangBuilder *g, Type scalar);      /* of a GangValue's vector */
Value promoted_vector(const GangBuilder *g, Value value); /* as GangValue has it */
Value vector_of(const GangBuilder *g, Value value);       /* as LLVM's instructions take it */
Value promote(const GangBuilder *g, Value vector);        /* from the second form to the first */
Value demote(Value mask);                                 /* and back, for a mask */

Value strided_vector(const GangBuilder *g, Value scalar, int64_t stride);
Value splat(const GangBuilder *g, Value scalar);
Value lane_steps(const GangBuilder *g, Type type, int64_t stride); /* 0, stride, 2 * stride... */
Value add_offset(Value number_or_pointer, Value offset);

Value active_lanes(const GangBuilder *g); /* a mask */
Value active_and(const GangBuilder *g, Value mask);
Value lane_bits(const GangBuilder *g, Value mask); /* an integer with a bit for each lane */
Value any_lane(const GangBuilder *g, Value mask);
Value is_mask_full(const GangBuilder *g); /* an i1; NULL if it always is */
Value both(Value test, Value other);      /* either may be NULL, for true */

/* A new block right after the current one. */
Block following_block(void);
void branch_mostly(Value test, Block usual, Block rare);

/* Writes two ways to one result. The usual way is taken if the test is true or NULL. */
typedef Value Emission(GangBuilder *g, Value instruction);
Value emit_either(GangBuilder *g, Value instruction, Value test, Emission *usual, Emission *rare);

/* arithmetic.c, which hands accesses on to accesses.c. */
void vectorize_instruction(GangBuilder *g, Value instruction);
/* An instruction's value in lane 0, from its operands'; and an i1 that says whether its stride holds. */
Value first_lane(const GangBuilder *g, Value instruction);
Value stride_holds(const GangBuilder *g, Value instruction);

/* comparisons.c */
Value vectorize_comparison(GangBuilder *g, Value comparison);
/* Scalar tests for a comparison that has a strided_operand. They may be false for no reason. */
Value lanes_agree(const GangBuilder *g, Value comparison);
Value is_in_every_lane(const GangBuilder *g, Value comparison, bool answer);

/* narrowing.c */
Value vectorize_division(GangBuilder *g, Value division);
Value vectorize_cast(GangBuilder *g, Value cast);

/* main_loop.c. Opens the loop, and goes on in its body. */
void open_main_loop(GangBuilder *g);
void end_gang(const GangBuilder *g); /* in a main loop or not */
/* Lane 0's value of a guard, or of what was computed before the loop; else NULL. */
Value known_in_main_loop(const GangBuilder *g, Value instruction);
Value value_at_start(const GangBuilder *g, Value affine);

/* accesses.c */
void vectorize_access(GangBuilder *g, Value access);

/* interleaved_accesses.c. False if the access is in no interleave group. */
bool vectorize_in_group(GangBuilder *g, Value access);

/* rows.c. For INTRINSIC_READ_ROWS and INTRINSIC_WRITE_ROWS. */
void vectorize_row_move(GangBuilder *g, Value call);

/* shuffles.c. Turns a gang's structs into a vector for each of their units, and back. */
typedef struct {
    unsigned lanes, segment; /* powers of two */
    unsigned units;          /* in a struct */
} Transposition;

Value *units_from_pieces(Transposition s, const Value *pieces); /* the pieces are in the order of memory */
Value *pieces_from_units(Transposition s, const Value *units);
Value *structs_from_units(Transposition s, const Value *units); /* whole vectors, in the order of memory */
/* `count` lanes of the two vectors, laid end to end: the lane `first`, and then one at every `step`. */
Value take_lanes(Value a, Value b, unsigned count, int first, int step);

/* per_lane.c. Runs a copy of an instruction for each active lane in turn, and returns the results. */
Value run_each_lane(GangBuilder *g, Value instruction);
/* The same with no loop, for when all lanes are active. */
Value run_every_lane(GangBuilder *g, Value instruction);

/* A loop over the active lanes, of which there must be one. */
typedef struct {
    Value lane, rest;
    Block body;
} LaneLoop;

LaneLoop open_lane_loop(const GangBuilder *g);
void close_lane_loop(LaneLoop loop);
/* A variable that holds nothing from one instruction to the next. Calls with the same small index and type share it. */
Value spill_slot(GangBuilder *g, unsigned index, Type type);
/* Puts a value where lane_of can reach its lanes. */
Value spill_value(GangBuilder *g, unsigned index, Value value);
Value lane_of(const GangBuilder *g, Value value, Value spilled, Value lane);

/* lane_addresses.c. One lane's value as scalar code, for an access whose lanes are all active. The calls for one access
 * share `spilled`, which starts empty. */
Value scalar_lane(GangBuilder *g, Value access, Map *spilled, Value value, unsigned lane);
/* Whether scalar_lane needs no vector for it. */
bool is_rematerializable(const GangShapes *shapes, Value value);

/* prefetch.c. Fetches what a contiguous access will need later, if it is in a tile or is one of the stencil rows. */
void prefetch_ahead(const GangBuilder *g, Value access);
/* The same for the first and the last lane of an access whose address is_rematerializable, when all are active. */
void prefetch_end_lanes(GangBuilder *g, Value access);
/* Fetches a later gang's structs, for a load of a field that is in no interleave group. */
void prefetch_structs(const GangBuilder *g, Value load);
/* Lowers nam.prefetch_rows. */
void prefetch_next_rows(GangBuilder *g, Value call);
Map find_stencil_rows(const GangShapes *shapes);

/* nontemporal.c. The set of slots whose stores may be non-temporal. */
Map find_nontemporal_slots(const GangShapes *shapes);
bool may_be_nontemporal(const GangBuilder *g, Value access);
/* Writes vectors end to end, in place of a store whose lanes are all active, or of its interleave group. */
void store_vectors(const GangBuilder *g, Value store, ValueList vectors, Value address);
