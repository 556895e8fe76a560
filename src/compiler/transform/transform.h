/* The passes that every back end shares. pipeline.c has their order; each file says what it needs and leaves. */
#ifndef NAM_TRANSFORM_TRANSFORM_H
#define NAM_TRANSFORM_TRANSFORM_H

#include "compile.h"
#include "ir/constants.h"
#include "kernel.h"

/* On a whole file. */
Module link_sources(const DeviceJob *job);
void declare_tile_variables(Module module);
void note_file_of_globals(Module module, size_t file);
bool settle_globals(Module module, const DeviceJob *job, GlobalList *globals);
void normalize(Module module);
void call_math_library(Module module);
void link_library(Module module, const char *path);
void lower_computed_gotos(Module module);
void match_prototypes(Module module);
void lower_variadics(Module module);
void lower_indirect_calls(Module module);

/* On one nam. */
void mark_fault_sites(Kernel *nam);
void allow_fast_math(Kernel *nam);
void inline_calls(Kernel *nam);
void plan_globals(Kernel *nam, const DeviceJob *job);
void limit_constants(const Kernel *nam);
void bind_globals(Kernel *nam, bool uses_variables);
void inline_functions_reaching(Kernel *nam, bool (*test)(Value instruction));
void inline_collectives(Kernel *nam);
void guard_alignment(Kernel *nam);
void describe_aliasing(Kernel *nam);
void anchor_collective_loops(Kernel *nam);
void build_entry(Kernel *nam);
void optimize(Kernel *nam);
void find_effects(Kernel *nam);
void initialize_cell_variables(Kernel *nam);
void mark_busy_waits(Kernel *nam);
void inline_waits(Kernel *nam);

/* What passes share. */

/* A new fault site at the instruction's line, as the i32 that FAIL takes. */
Value add_fault_site(Kernel *nam, Value instruction, uint32_t code, const char *text);
/* Inserts a call of FAIL. */
void build_failure(Value site);

/* Before `next`, stores each address at its offset in a variable; with `only_presets`, just where the variable holds
 * NAM_PRESET_POINTER. */
void store_addresses(Value variable, AddressUseList uses, bool only_presets, Value next);

/* Makes the argument buffer as large as the signature says, and returns it. */
Value resize_argument_buffer(const Kernel *nam);

/* Changes the linkage of a definition that other modules can see, and takes it out of its comdat. */
void set_linkage(Value global, LLVMLinkage linkage);

/* Whether the function is one of the driver's entry wrappers. */
bool is_entry_wrapper(Value function);

/* Whether a function can take the arguments of a call made through another prototype, and a call of it with them. */
bool can_stand_in(Value function, Value call);
Value call_instead(Value function, Value call);

/* Stands for a call through a pointer to no function, until it becomes a fault site. */
#define BAD_CALL "nam.bad_call"

/* Stands for a variable that cannot have its NAM_TILE or NAM_PER_TILE, until that is reported. */
#define MISPLACED_TILE "nam.misplaced_tile"

/* Keeps the optimiser from reshaping a loop; see anchor_loops.c. */
#define ANCHOR "nam.anchor"

#endif
