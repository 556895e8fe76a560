/* What several passes share. */
#ifndef NAM_TRANSFORM_UTILITIES_H
#define NAM_TRANSFORM_UTILITIES_H

#include "ir/constants.h"
#include "kernel/kernel.h"

/* Notes in each global which file it is from, for classify_globals. Files are numbered as in GlobalVariable. */
void note_file_of_globals(Module module, size_t file);

/* Inlines into the entry each function that holds, or can call its way to, an instruction that passes the test. */
void inline_functions_reaching(Kernel *nam, bool (*test)(Value instruction));

/* Links the functions of the device library that a pass has called, and inlines those that ask for it. */
void inline_library_calls(Kernel *nam);

/* Replaces each instruction for which `lower` builds something, and links the libcalls that it makes. The library's
 * code is lowered in turn. `lower` returns NULL to keep an instruction. */
void lower_to_library(Kernel *nam, Value (*lower)(Value instruction));

/* A new fault site at the instruction's line, as the i32 that INTRINSIC_FAIL takes. */
Value add_fault_site(Kernel *nam, Value instruction, uint32_t code, const char *text);

/* Ends the current block with a failure at that site. */
void build_failure(Value site);

/* Before `next`, stores each address at its offset in a variable; with `only_presets`, just where the variable holds
 * NAM_PRESET_POINTER. */
void store_addresses(Value variable, AddressUseList uses, bool only_presets, Value next);

/* Makes the argument buffer as large as the signature says, and returns it. */
Value resize_argument_buffer(const Kernel *nam);

/* Changes the linkage of a definition that other modules can see, and takes it out of its comdat. */
void set_linkage(Value global, LLVMLinkage linkage);

/* Whether a function can take the arguments of a call made through another prototype, and a call of it with them. */
bool can_stand_in(Value function, Value call);
Value call_instead(Value function, Value call);

/* Gives each use of a global or of a constant expression an instruction of its own function, down to a `freeze` of
 * the global. Without `bare_globals`, a global that is an operand itself is left. */
void expose_constants(Module module, bool bare_globals);
/* The same for a set of globals alone. */
void expose_globals(Module module, const Map *globals);

#endif
