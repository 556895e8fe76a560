/* An executor (see abi/executor.h) on its way, and what the passes that make it share. */
#ifndef NAM_CPU_EXECUTOR_H
#define NAM_CPU_EXECUTOR_H

#include "abi/executor.h"
#include "kernel/kernel.h"
#include "support/bug.h"

typedef struct {
    unsigned kind; /* NAM_EXECUTOR_* */
    const char *name, *features;
    unsigned lanes, registers, register_bytes; /* the vector ones */
    bool has_mask_registers;                   /* and with them scatters, and masked accesses of every width */
} InstructionSet;

typedef struct {
    Kernel nam; /* with a module of its own */
    const InstructionSet *isa;
    nam_executor facts;
    bool must_be_scalar;
    /* The functions that run gangs. The last takes any one. Before it, a collective nam may have one for a full gang.
     * Any other nam may have some for runs of full gangs, the widest first, which return where they have stopped. */
    ValueList gangs;
    unsigned full_lanes; /* of a collective nam's full gang, which takes the frames of the gangs that it stands for */
    Buffer output;       /* assembly; or bitcode, for a debugger */
} Executor;

static inline Executor *executor_of(Kernel *nam) {
    EXPECT(nam->properties & PROPERTY_BIT(EXECUTOR));
    return (Executor *)nam;
}

/* A tile's row has few gangs, and a call runs them only from one barrier to the next. */
static inline bool has_few_gangs(const Executor *code) {
    return (code->facts.flags & NAM_EXECUTOR_WHOLE_TILES) && code->facts.lanes > 1;
}

/* Once it is bound, the entry has these parameters. */
enum { GANG_ROW, GANG_FIRST, GANG_FRAME, GANG_PARAMETERS };

/* On an atomic update of tile memory or of a tally. One thread has those, so it need be atomic only among lanes. */
#define OWN_UPDATE "nam.own_update"

/* A field of a nam_row that stays the same during a call. */
Value row_field(Value row, size_t offset, Type type);
#define INVARIANT "invariant.load" /* on those loads, and on the arguments' */

bool is_row_field(Value value, size_t offset);

/* The slot whose pointer a bound entry has loaded there, or NULL. */
const PointerSlot *slot_behind(const Kernel *nam, Value pointer);

/* Whether an address lies in tile memory or in a gang's objects, beside which is NAM_EXECUTOR_MARGIN. */
bool is_thread_memory(Value address);

/* Splits a gang's function at its barriers, and moves its objects to its frame. Returns the frame's size. A function
 * that can stop is replaced by one that returns an i64: NAM_AT_BARRIER, NAM_YIELDED or 0. */
uint64_t split_at_barriers(Value *function, bool keeps_objects);

/* Leaves no value live at the start of these blocks, but in variables. */
void demote_live_values(Value gang, BlockList resumes);

/* Keeps an alloca out of the frame: it holds nothing across a barrier. */
#define TEMPORARY "nam.temporary"

/* The symbol of the nam_executor, and what stands in all symbols for a hash of the code. */
#define HASH_MARK "NAMHASH"
#define EXECUTOR_PREFIX "__nam_executor_"
#define EXECUTOR_SYMBOL EXECUTOR_PREFIX HASH_MARK

#endif
