/* How each value differs between the lanes of a gang, and which blocks only some lanes reach. */
#ifndef NAM_CPU_VECTORIZE_SHAPES_H
#define NAM_CPU_VECTORIZE_SHAPES_H

#include "cpu/executor.h"
#include "cpu/vectorize/outline.h"

/* A value with a stride is, in each lane that computes it, lane 0's value plus that many strides. From more knowledge
 * to less: */
typedef enum {
    SHAPE_UNSEEN,
    SHAPE_EXACT,    /* a stride of 0 makes it uniform */
    SHAPE_GUESSED,  /* the stride holds if nothing wraps within the gang, which scalar tests tell */
    SHAPE_MEASURED, /* a choice between values: comparing the lanes tells whether the stride holds */
    SHAPE_VARYING,
} ShapeKind;

typedef struct {
    ShapeKind kind;
    int64_t stride;
} Shape;

typedef struct {
    int decider;   /* the last block before this one at whose branch lanes may part without all coming here */
    bool is_join;  /* lanes may arrive by different edges, or in different iterations */
    bool diverges; /* for a loop's header: lanes may leave at different times */
    bool parts;    /* its own branch may send lanes both ways */
} BlockShape;

typedef struct {
    const Kernel *nam;
    const Outline *blocks;
    unsigned lanes;
    /* A run is a loop over full gangs that lie away from the edges of their space: see hopes.c. It may start at any
     * multiple of NARROWEST, however wide its gangs are. */
    bool is_run;
    BlockShape *at;
    Map values;
    Map early;   /* the instructions at which a run may yet end before its gang */
    Map steady;  /* those that step from gang to gang as from lane to lane, and can be computed before the run */
    Map hopes;   /* those of either kind whose shape is exact only because the run would end otherwise */
    Map bundles; /* see records.h */
} GangShapes;

enum { NARROWEST = 16 };

GangShapes find_shapes(const Kernel *nam, const Outline *blocks, unsigned lanes, bool is_run);

Shape shape_of(const GangShapes *shapes, Value value);

static inline bool is_exact(const GangShapes *shapes, Value value) {
    return shape_of(shapes, value).kind == SHAPE_EXACT;
}
static inline bool is_uniform(Shape s) { return s.kind == SHAPE_EXACT && s.stride == 0; }
static inline bool has_stride(Shape s) { return s.kind != SHAPE_UNSEEN && s.kind != SHAPE_VARYING; }

/* Whether the block runs for just the lanes that ran its source. */
bool inherits_mask(const GangShapes *shapes, int place);

/* What must not happen within a gang for an instruction to have a stride, if its first operand has one: a carry out of
 * that operand's lowest `bits` bits, or with `is_signed` into the highest of them. 0 bits mean no condition. */
typedef struct {
    unsigned bits;
    bool is_signed;
} WrapRule;

WrapRule wrap_rule_of(const GangShapes *shapes, Value instruction);

/* How many of the lowest bits are known to be 0 in lane 0, for a value whose stride is exact. */
unsigned first_lane_zeros(const GangShapes *shapes, Value value);

/* For an integer comparison of a value that steps from lane to lane with a uniform one, the former; else NULL. */
Value stepping_operand(const GangShapes *shapes, Value comparison);

/* A call of an intrinsic with no effect but its result. */
bool is_pure_call(Value instruction);

/* Or may be ordered with what others write. */
bool may_write(Value instruction);

/* Whether the lanes of an access lie side by side, or are expected to. */
bool is_contiguous(const GangShapes *shapes, Value access);

/* hopes.c */
Map find_early_instructions(const Outline *blocks);
/* The shape that an instruction has in a run, given what is known of it. Adds to `steady` and `hopes`. */
Shape hoped_shape(GangShapes *shapes, Value instruction);
bool is_steady(const GangShapes *shapes, Value value);
/* Of a select between a value that steps and a uniform one, such as a clamp: the former's place; else 0. */
unsigned stepping_choice(const GangShapes *shapes, Value select);

/* lockstep.c. Changes the function, if it returns true, so that its outline and shapes must be found again. */
bool add_lockstep_loops(const GangShapes *shapes);

/* turns.c: whether a loop of a collective nam should INTRINSIC_YIELD now and then. */
bool takes_turns(const GangShapes *shapes, int header);
/* If `next` is the phi plus a number, or plus a number of elements, that number; else NULL. */
Value increment_of(Value next, Value phi);

/* As many rows of memory as any first-level cache can hold, however they lie. A power of two. */
enum { ITERATIONS_PER_TURN = 4 };

/* cost.c: how many times as fast as single cells a gang should be. */
double gain_from_vectors(const GangShapes *shapes);
double scalar_share(const GangShapes *shapes);          /* of its time, for updates that run lane by lane */
double expected_runs(const Outline *blocks, int place); /* of a block, in one gang */

/* widths.c: how many lanes the gangs of this run had better have. */
unsigned best_lanes(const GangShapes *shapes, const InstructionSet *isa);

#endif
