/* An executor (see abi/executor.h) while it is being compiled, and what the CPU's passes share. */
#pragma once

#include "abi/executor.h"
#include "kernel/kernel.h"
#include "support/bug.h"

extern const Target cpu_target;

typedef struct {
    unsigned kind;            /* NAM_EXECUTOR_* */
    const char *architecture; /* the start of the triples that have it */
    const char *name, *features;
    unsigned lanes, registers, register_bytes; /* of its vector unit */
    bool has_fma;
    bool has_gathers;        /* and masked accesses of words */
    bool has_mask_registers; /* and with them scatters, and masked accesses of every width */
} InstructionSet;

/* The vectoriser's optimisations. Each is off until its pass in vectorize/plan.c turns it on. */
typedef struct {
    bool main_loop, full_gang, guards, wide_gangs;
    bool interleave_groups, narrowing, nontemporal_stores, prefetches, yields;
} VectorPlan;

typedef struct {
    Kernel nam; /* with a module of its own */
    const InstructionSet *isa;
    nam_executor info; /* what the runtime is told, without `run` */
    bool must_be_scalar;
    VectorPlan plan;
    /* The functions that run gangs. The last is masked, and runs any one gang. Before it come unmasked ones, the
     * widest first: single gangs in a collective nam, and in any other, main loops that return where they stopped. */
    ValueList gangs;
    LIST(unsigned) full_lanes; /* of each unmasked single gang, which uses the frames of the gangs that it replaces */
    Map variants;              /* for each function that a gang calls, the one that takes all its lanes at once */
    Buffer output;             /* assembly; or bitcode, for a debugger */
} Executor;

static inline Executor *executor_of(Kernel *nam) {
    EXPECT(nam->properties & PROPERTY_BIT(EXECUTOR));
    return (Executor *)nam;
}

/* Takes the kernel over. */
Executor new_executor(Kernel nam);
Executor clone_executor(const Executor *code);

/* Sets `code->isa`. Returns false if the nam should have no executor of this NAM_EXECUTOR_* kind. */
bool select_instruction_set(Executor *code, unsigned kind);

/* Adds the executor's fault sites to `result`, and its bitcode if it has any. Disposes of its module. */
void collect_results(Executor *code, CpuCode *result);

/* Waits for the workers that compile these nams' executors, and fills in the symbols. */
void finish_executors(CpuCode *codes, size_t count);

/* Whether the loop over a row's gangs is short: a row lies within a tile, and each gang takes many of its cells. */
static inline bool has_few_gangs(const Executor *code) {
    return (code->info.flags & NAM_EXECUTOR_WHOLE_TILES) && code->info.lanes > 1;
}

/* The entry's parameters after bind_to_row. GANG_FIRST is the index in the row of the gang's first cell. */
enum { GANG_ROW, GANG_FIRST, GANG_FRAME, GANG_PARAMETERS };

/* On an atomic update of memory that only one thread uses, which need be atomic only among a gang's lanes. */
#define OWN_UPDATE "nam.own_update"

/* In bytes. A larger object would put the thread's own stack at risk. */
enum { LARGEST_ON_STACK = 4096 };

/* recursion.c. Whether a nam recurses, and bound_recursion can take the place of merge_recursion. */
bool can_recurse_natively(const Kernel *nam);
/* The functions that are recursive or call their way to one that is; callees first. */
ValueList functions_reaching_recursion(Module module);
uint64_t object_bytes(Value function); /* of its static allocas */

/* The function that log_updates adds for nam_executor.apply. */
#define APPLY_UPDATES "nam.apply_updates"

/* Builds an INTRINSIC_LOG_UPDATE's code, for one update or for vectors of them. */
void append_to_log(Value log, Value targets, Value values, Value before);

/* Before bind_to_row, these build reads of the nam_row's field at an offset. `coordinate` gives the cell's own value of
 * a field that the row has for its first cell. */
Value row_number(size_t offset);
Value row_pointer(size_t offset);
Value coordinate(size_t offset, int axis);

/* After bind_to_row: a load of a field that stays the same during a call, and the test for one in the entry. */
Value row_field(Value row, size_t offset, Type type);
bool is_row_field(Value value, size_t offset);
#define INVARIANT "invariant.load" /* on those loads, and on those of arguments */

/* The slot, if `pointer` is a load of its pointer from the arguments; else NULL. */
const PointerSlot *slot_behind(const Kernel *nam, Value pointer);

/* Whether an address is sure to lie in an argument's vector. */
bool is_in_argument(const Kernel *nam, Value address);

/* Whether an address is sure to lie in tile memory or in a gang's objects, which NAM_EXECUTOR_MARGIN surrounds. */
bool is_thread_memory(Value address);

/* A copy of an integer or a pointer, about which the code generator knows nothing. */
Value opaque_copy(Value value);

/* The calls at which a gang is suspended: barriers and cooperative yields. */
ValueList suspension_points(Value gang);

/* Keeps an alloca out of the frame: it holds nothing across a barrier. */
#define TEMPORARY "nam.temporary"

/* The nam_executor's symbol. In this and all other symbols, a hash of the code takes the place of HASH_MARK. */
#define HASH_MARK "NAMHASH"
#define EXECUTOR_PREFIX "__nam_executor_"
#define EXECUTOR_SYMBOL EXECUTOR_PREFIX HASH_MARK
