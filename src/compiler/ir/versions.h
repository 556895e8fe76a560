/* All that differs between the versions of LLVM that namcc is built on. */
#pragma once

#include "ir/ir.h"

#include <llvm/Config/llvm-config.h>

/* The pass that splits vector arithmetic, loads and stores into lanes, and the process-wide option that it needs. */
#if LLVM_VERSION_MAJOR >= 20
#define SCALARIZER "scalarizer<load-store>"
#else
#define SCALARIZER "scalarizer"
#define SCALARIZER_OPTION "-scalarize-load-store"
#endif

/* In LLVM 22 this pass loses a phi's entry where one block branches to two entries of a cycle. */
#if LLVM_VERSION_MAJOR >= 20
#define FIX_IRREDUCIBLE "break-crit-edges,fix-irreducible"
#else
#define FIX_IRREDUCIBLE "fix-irreducible"
#endif

/* Whether a call is known neither to write through an argument nor to keep it. */
bool only_reads_argument(Value call, unsigned argument);

/* Of the initialiser of one of clang's entries for OpenMP's devices. */
typedef struct {
    uint64_t flags, data;
} OffloadEntry;

OffloadEntry read_offload_entry(Value fields);

/* Of a switch. Successor 0 is the default, and has none. */
Value case_value(Value choice, unsigned successor);

/* Calls one of the intrinsics llvm.masked.*. Its alignment belongs to the address, which is the given argument. */
Value ir_masked_call(Value intrinsic, ValueList arguments, unsigned address, unsigned align);
