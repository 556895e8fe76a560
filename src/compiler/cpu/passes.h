/* The passes that make an executor (see abi/executor.h) of a nam. executors.c has their order. */
#ifndef NAM_CPU_PASSES_H
#define NAM_CPU_PASSES_H

#include "abi/executor.h"
#include "kernel.h"

typedef struct {
    unsigned kind; /* NAM_EXECUTOR_* */
    const char *name, *features;
    unsigned lanes, registers, register_bytes; /* the vector ones */
    bool has_mask_registers;                   /* and with them scatters, and masked accesses of every width */
} CpuTarget;

/* One executor on its way. */
typedef struct {
    Kernel nam; /* with a module of its own */
    const CpuTarget *target;
    nam_executor facts;
    /* The functions that run gangs. The last takes any one. Before it, a collective nam may have one for a full gang.
     * Any other nam may have some for runs of full gangs, the widest first, which return where they have stopped. */
    ValueList gangs;
    unsigned full_lanes; /* of a collective nam's full gang, which takes the frames of the gangs that it stands for */
} Executor;

/* A tile's row has few gangs, and a call runs them only from one barrier to the next. */
static inline bool has_few_gangs(const Executor *code) {
    return (code->facts.flags & NAM_EXECUTOR_WHOLE_TILES) && code->facts.lanes > 1;
}

/* Until the module is bound, any function may call these. */
#define ROW_NUMBER "nam.row_number"   /* i64 (i32 offset): a field of the nam_row */
#define ROW_POINTER "nam.row_pointer" /* ptr (i32 offset) */
#define CELL_INDEX "nam.cell_index"   /* i64 (void): the cell's place in its row */

/* Once it is bound, the entry has these parameters, and calls LANE: i64 (void), the cell's place in its gang. */
enum { GANG_ROW, GANG_FIRST, GANG_FRAME, GANG_PARAMETERS };
#define LANE "nam.lane"
#define FAIL_CELL "nam.fail_cell" /* void (ptr row, i32 site, i64 index), which does not return */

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

/* Like a barrier, but for the gang alone: the tile's other gangs get a turn. */
#define YIELD "nam.yield" /* void (void) */

/* Once for each nam. */
void build_cpu_entry(Kernel *nam);
void drop_host_only_code(Kernel *nam);
void start_cpu_stack(Kernel *nam);
void count_in_tallies(Executor *code);

/* For the debug executor, which keeps the source's calls and objects. */
void limit_recursion(Kernel *nam);
bool fits_debug_executor(const Kernel *nam);

/* Once for each executor. */
void bind_to_row(Executor *code);
void finish_gangs(Executor *code);
void build_row_function(Executor *code);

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
