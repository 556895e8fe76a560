/* The instruction sets that executors are built for, and LLVM's code generator. */
#ifndef NAM_CPU_TARGETS_H
#define NAM_CPU_TARGETS_H

#include "cpu/passes.h"

/* The target for a NAM_EXECUTOR_* kind, or NULL if the module's processor has no such thing. */
const CpuTarget *find_target(Module module, unsigned kind);

/* The same integer or pointer in a register, of which the code generator then knows nothing. */
Value opaque_copy(Value value);

/* Assembly that can stand at the top level of any C file, even twice. HASH_MARK is in all its symbols. */
Buffer write_assembly(const Executor *code);

/* Bitcode in which `symbol` stands for EXECUTOR_SYMBOL, and which no optimiser will touch. */
Buffer write_bitcode(const Executor *code, const char *symbol);

#endif
