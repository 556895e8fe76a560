/* The vectoriser's analyses. A value's shape says how it differs between the lanes of a gang: it is uniform, has a
 * stride, or varies. This refines analysis/divergence.h, which also says which blocks only some lanes reach. */
#pragma once

#include "analysis/divergence.h"
#include "cpu/executor.h"

/* A value with a stride is, in each lane that computes it, lane 0's value plus the lane's index times the stride. The
 * kinds go from more knowledge to less. */
typedef enum {
    SHAPE_UNSEEN,
    SHAPE_EXACT,      /* the stride always holds; one of 0 makes the value uniform */
    SHAPE_IF_NO_WRAP, /* it holds if nothing wraps within the gang, which scalar tests tell at run time */
    SHAPE_IF_CHECKED, /* a phi or a select: only comparing the lanes tells whether it holds */
    SHAPE_VARYING,
} ShapeKind;

typedef struct {
    ShapeKind kind;
    int64_t stride;
} Shape;

typedef struct {
    DivergenceInfo divergence;
    const Executor *code;
    Value function;
    LoopForest loops;
    unsigned lanes;
    Map values; /* a Shape for each instruction, and for a callee's parameters */
    Map groups; /* see interleave_groups.h */

    /* The unmasked main loop runs full gangs that lie away from the edges of their space: see guards.c. */
    bool in_main_loop;
    Map restartable; /* the instructions at which that loop may still give up its gang */
    Map affine;      /* those that step from gang to gang as from lane to lane, and can be computed before the loop */
    Map guards;      /* those of either kind whose shape is exact only because the loop would end otherwise */
} GangShapes;

/* A main loop may start at any multiple of this, however wide its gangs are. */
enum { NARROWEST = 16 };

/* Of the executor's entry, after prepare_control_flow. */
const GangShapes *find_shapes(const Executor *code, unsigned lanes, bool in_main_loop);

/* Of a function that a gang calls. Each parameter is exact or varying. */
const GangShapes *find_shapes_of_callee(const Executor *code, Value function, const Shape *parameters);

static inline bool is_in_entry(const GangShapes *shapes) { return shapes->function == entry_of(&shapes->code->nam); }

/* calls.c. The functions that a gang runs for all its lanes at once, of which the entry is the last. */
ValueList gang_functions(const Kernel *nam);
/* Maps each of the others to its GangShapes. */
Map find_callee_shapes(const GangShapes *entry);

Shape shape_of(const GangShapes *shapes, Value value);

static inline bool is_uniform(const GangShapes *shapes, Value value) {
    return !is_divergent(&shapes->divergence, value);
}
static inline bool is_exact(const GangShapes *shapes, Value value) {
    return shape_of(shapes, value).kind == SHAPE_EXACT;
}
static inline bool has_stride(Shape s) { return s.kind != SHAPE_UNSEEN && s.kind != SHAPE_VARYING; }

static inline bool is_divergent_loop(const GangShapes *shapes, const Loop *loop) {
    return divergence_at(&shapes->divergence, header_of(loop)).is_divergent_loop;
}

/* Whether a block runs for just the lanes that ran its mask_source. */
bool inherits_mask(const GangShapes *shapes, Block block);

/* What must not happen within a gang for an instruction to have a stride, if its first operand has one: a carry out of
 * that operand's lowest `bits` bits, or with `is_signed` into the highest of them. 0 bits mean no condition. */
typedef struct {
    unsigned bits;
    bool is_signed;
} WrapRule;

WrapRule wrap_rule_of(const GangShapes *shapes, Value instruction);

/* How many of the lowest bits are known to be 0 in lane 0, for a value whose stride is exact. */
unsigned first_lane_zeros(const GangShapes *shapes, Value value);

/* For an integer comparison of a strided value with a uniform one, the strided value; else NULL. */
Value strided_operand(const GangShapes *shapes, Value comparison);

/* A call of one of LLVM's intrinsics that has no effect but its result. */
bool is_pure_call(Value instruction);

/* Whether an instruction may write memory, or be ordered with what other threads write. */
bool may_write(Value instruction);

/* Whether the lanes of an access lie side by side, or are expected to. */
bool is_contiguous(const GangShapes *shapes, Value access);
/* Whether it is an access whose lanes neither do so nor share an address. */
bool is_scattered(const GangShapes *shapes, Value instruction);

/* objects.c. A gang has a copy of each alloca for each lane. With this flag, the copies' elements are interleaved. */
#define INTERLEAVED "nam.interleaved"
static inline bool is_interleaved(Value object) { return LLVMIsAAllocaInst(object) && has_flag(object, INTERLEAVED); }
/* Builds the address at an offset in the lane's own copy of such an object, whose elements have `unit` bytes. */
Value interleaved_address(Value object, unsigned unit, Value offset);

/* On an access that only a fallback path makes, and on the latch of a loop that only finishes a lockstep loop's work.
 */
#define RARE "nam.rare"

/* prepare.c. Runs some of LLVM's function passes, or none, and then brings back PROPERTY_NORMAL_LOOPS. */
void restore_normal_loops(Kernel *nam, const char *passes);

/* block_order.c. Moves the blocks into linearisation order. False if some loop has several entries, several latches or
 * no exit. */
bool order_blocks(Value function);
/* The nearest dominator of a block that lies in no loop which the block is outside of. Not for the entry block. */
Block mask_source(const LoopForest *loops, Block block);

/* guards.c */
Map find_restartable(const GangShapes *shapes);
/* The shape that an instruction has in a main loop, given its shape without a guard. Adds to `affine` and `guards`. */
Shape speculate_shape(GangShapes *shapes, Value instruction);
bool is_affine(const GangShapes *shapes, Value value);
/* For a select between a strided value and a uniform one, such as a clamp: the strided operand's index; else 0. */
unsigned strided_choice(const GangShapes *shapes, Value select);

typedef struct {
    Value index;
    int64_t scale;
    LLVMOpcode extension; /* of the index to 64 bits, or 0 */
} ExtendedTerm;

/* base_offset.c. An address with all constants in the offset. It holds in the active lanes, where no index wraps. */
typedef struct {
    Value base;
    LIST(ExtendedTerm) terms;
    int64_t offset;
} BaseOffset;

BaseOffset base_offset_of(Value access);

/* Whether only the offsets differ, and by a number that is safe to compute with. */
bool have_same_base(BaseOffset a, BaseOffset b);

/* yields.c. Whether a loop should INTRINSIC_YIELD, after every so many iterations: a power of two, and as many rows of
 * memory as any first-level cache can hold, however they lie. */
bool should_yield(const GangShapes *shapes, const Loop *loop);
enum { ITERATIONS_PER_YIELD = 4 };

/* cost.c. How many times as fast as single cells a gang should be; and how often a loop's body should run. */
double gain_from_vectors(const GangShapes *shapes);
double expected_iterations(const Loop *loop);
/* What a gang spends on one iteration of a loop, apart from one of its inner loops, which may be NULL. */
double iteration_cost(const GangShapes *shapes, const Loop *loop, const Loop *without);

/* gang_width.c. How many lanes the gangs of this main loop had better have. */
unsigned best_lanes(const GangShapes *shapes);
