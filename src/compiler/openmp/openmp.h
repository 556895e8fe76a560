/* What the passes over OpenMP's `target` regions share. docs/internals/openmp.md has the whole route.
 *
 * The first passes turn clang's calls of libomp into these intrinsics, which keep a region's structure in sight once
 * all of it is inlined into one function:
 *
 *     argument_copy(variable, index, kind)  the variable is a copy of a parameter that OpenMP would share
 *     teams()                               the rest runs once in each team
 *     capture(variable)                     the next `teams` or `fork` shares this variable
 *     fork(saved, threads) .. end_fork      a parallel region, which asks for so many threads, or for 0
 *     loop(share, flags, first, count, chunk) .. end_loop        a worksharing loop; it fills in a nam_omp_share
 *     item(variable, bytes)                 a variable of the next `reduce` or `copy_private`
 *     reduce(items, combiner, counter) .. end_reduce             true in the thread that is to update the originals
 *     copy_private(items)                   gives all threads the values of the first
 */
#pragma once

#include "ir/build.h"
#include "kernel/kernel.h"
#include "openmp/regions.h"

#define LAST_ITERATION_FLAG "nam.omp.last"   /* on the branch to the code of `lastprivate` and `linear` */
#define TEAMS_REDUCTION_FLAG "nam.omp.teams" /* on the `reduce` of a `teams` construct */
#define COUNTED_TEAMS_FLAG "nam.omp.counted" /* on a `teams` with num_teams or thread_limit */
#define ONE_TEAM_FLAG "nam.omp.one_team"     /* and on one with num_teams(1) */
#define INITIAL_FLAG "nam.omp.initial"       /* on a write with which clang gives a private copy its first value */
#define COUNTER_FLAG "nam.omp.counter"       /* on a phi of a worksharing loop's header, and on its iteration */
#define CARRIES_STATE_FLAG "nam.omp.carries" /* on a `loop` whose iterations leave private state for the next */
#define REGION_SYMBOL_MARK "nam.omp.symbol"  /* an attribute of a region's function, with clang's name for it */

/* Declared only. build_region_entry makes them the nam's nam_omp_context, and the start of its scratch memory. */
#define CONTEXT_VARIABLE "nam.omp.context"
#define SCRATCH_VARIABLE "nam.omp.scratch"

enum { LOOP_SHARE, LOOP_FLAGS, LOOP_FIRST, LOOP_COUNT, LOOP_CHUNK }; /* operands */
enum { FORK_SAVED, FORK_THREADS };
enum { REDUCE_ITEMS, REDUCE_COMBINER, REDUCE_COUNTER };

/* In bytes. Desktop GPUs all have this much, and the rest is for what later passes add. */
enum { TILE_MEMORY_BUDGET = 32768 - 256 };

typedef struct {
    const char *symbol, *name;
} NamedVariable;

/* One form of one region. Its kind and NAM_OMP_APART are chosen first, and the passes fill in the rest. A form of
 * NAM_OMP_CELLS becomes one of NAM_OMP_BLOCKS if its loop does not allow it. */
typedef struct RegionForm {
    FormPlan plan;
    LIST(NamedVariable) variables;      /* Region.variables, as the module has them */
    uint64_t tile_bytes, scratch_bytes; /* that a team's variables take */
    uint64_t *element_sizes;            /* for each parameter that is per-cell; else 0 */
} RegionForm;

/* The region's function. Until build_region_entry it has the region's parameters. */
static inline Value region_of(const Kernel *form) { return entry_wrapper(form->module, 0); }
static inline bool is_team_form(const Kernel *form) { return form->form->plan.kind == NAM_OMP_TEAMS; }
static inline bool has_flags(const Kernel *form, uint32_t all) { return (form->form->plan.flags & all) == all; }

#define SHARE_FIELD(share, name, type) \
    ir_resize(ir_load(i64, ir_offset_by(share, offsetof(nam_omp_share, name)), 0), type)

/* ---- helpers.c ---- */

/* The calls in a module of any function whose name starts so, in their order. */
ValueList calls_starting(Module module, const char *prefix);
ValueList calls_in(Value function, Intrinsic which);

/* Inserts after the block's phis. */
void insert_at_start_of(Block block);

/* A local variable of so many bytes, and a variable in tile memory. */
Value ir_bytes(uint64_t count, unsigned align);
Value add_tile_variable(Module module, const char *name, uint64_t bytes, unsigned align);
Value declared_variable(Module module, const char *name);

/* A field of the cell's nam_space, and the tile's part of the scratch memory. */
Value ir_space_field(size_t offset);
Value ir_scratch_stride(void);
Value ir_tile_scratch(void);

/* Dividing by such a constant is cheap, and rows of that length would be too short to run side by side. */
bool is_small_divisor(Value divisor);

/* Promotes variables and folds what it can, but leaves loops as they are. */
void simplify_region(const Kernel *form);
const char *flow_simplifier(const Kernel *form); /* its pass simplifycfg */

/* ---- survey.c ---- */

/* Whether a call changes how many threads the later parallel regions get. */
bool sets_threads(Value call);

/* Maps each instruction to the innermost `open` that encloses it. A `close` is inside, and an `open` outside. */
Map find_scopes(Value function, Intrinsic open, Intrinsic close);
static inline Value scope_at(const Map *scopes, Value instruction) { return map_get(scopes, instruction).pointer; }

/* A region's structure, once inline_constructs has run. */
typedef struct {
    Value function;
    Map forks, loops;      /* from find_scopes */
    ValueList teams_forks; /* the parallel regions that no other encloses */
    Value outer_loop;      /* the only loop that the teams share, or else the only one of all; or NULL */
    Value inner_loop;      /* the loop that shares that one's iterations among threads, or else that one again */
    uint32_t flags;        /* NAM_OMP_HAS_TEAMS, NAM_OMP_HAS_THREADS and NAM_OMP_IS_NESTED, for a form of teams */
    bool sees_threads;     /* it can tell which thread or team runs what */
} Survey;

Survey survey_region(const Kernel *form);

/* How many parallel regions enclose an instruction. */
unsigned level_of(const Survey *region, Value instruction);

/* Whether an instruction lies in the body of Survey.inner_loop. */
bool is_in_body(const Survey *region, Value instruction);

/* Whether control can go from one instruction to the other. */
bool leads_to(Value from, Value to);

/* Whether the region is one loop, whose iterations any cells may run in any order. */
bool is_one_loop(const Survey *region);

/* What the serial code of such a region reads of memory that is neither local nor constant: where those addresses come
 * from. */
ValueList read_early(const Survey *region);

/* ---- uses.c ---- */

/* Such a call keeps no pointer that it is given, and writes only what each cell must have for itself. */
bool is_bookkeeping(Value call);

/* Whether a pointer leads only into the function's own variables. */
bool is_local(Value pointer);

/* What a function does with one of its variables. */
typedef struct {
    ValueList users, writers;
    bool escapes;
} VariableUses;

VariableUses uses_of_variable(Value variable);

/* VariableUses.writers without the calls that only read, and with the stores of the variable's address. */
ValueList writers_of(Value variable);

/* Of a private copy in clang's own IR: the writes that give it, or each of its elements, the first value. */
ValueList initial_writes(Value variable);

/* Whether a read may see the value that the variable had at an instruction which passes the test. */
typedef bool Boundary(const void *of, Value instruction);
bool is_read_across(Value variable, Boundary *is_boundary, const void *of);

bool takes_lock(Value call);
bool orders_threads(Value instruction);   /* after it, a thread may see the plain writes of others */
bool synchronizes_threads(Module module); /* so, or by a relaxed atomic */

/* ---- dependences.c ---- */

/* Whether each of a loop's chunks may have several iterations. */
bool has_long_chunks(Value loop);

/* Which iterations of a region that is one loop the program may expect to run in order: none; those of a chunk; or all
 * that its clauses give to one thread. */
typedef enum { ANY_ORDER, WHOLE_CHUNKS, SAME_THREADS } Promise;
Promise promise_of(const Survey *region);

/* Whether an iteration of such a region may depend on another, even if its pointers are apart. */
bool may_depend_on_others(const Survey *region);

/* ---- launch_values.c ---- */

/* An integer as a Measurement's expression, or NULL unless it follows from the scalar arguments alone. */
const char *launch_expression(Value integer);

/* Returns whether the value is known at the launch. */
bool measure(Kernel *form, nam_omp_fact fact, Value integer);

/* ---- arrays.c and reductions.c: parts of lower_region ---- */

void place_variable_arrays(Kernel *form);
void lower_reductions(Kernel *form, const Survey *region);

/* ---- variables.c ---- */

/* The variables of a module that lie on the device, in a fixed order. */
ValueList device_variables(const Kernel *file);

/* Works before link_sources too. NULL once it has reported an error, at `at`. */
const DeviceVariable *describe_variable(const Kernel *file, Value global, Location at);

/* ---- mappings.c ---- */

/* Fills in RegionParameter.members, from what isolate_region has made. */
void find_members(const Kernel *region, Region *described);

/* ---- entry.c ---- */

/* Of a region's function: its name, its place, and its parameters. */
Region describe_region(Value function);

/* Notes that a parameter of that function leads to a copy which the launch is to make. */
void add_parameter_copy(Value function, unsigned index, nam_omp_copy kind);

/* clang gives a region's function one parameter first that the host does not pass. */
enum { FIRST_PARAMETER = 1 };
