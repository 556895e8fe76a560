/* The instruction sets that executors are built for, and LLVM's code generator. */
#ifndef NAM_CPU_CODEGEN_H
#define NAM_CPU_CODEGEN_H

#include "cpu/executor.h"

/* By NAM_EXECUTOR_* kind; NULL if the module's processor has no such thing. */
const InstructionSet *find_instruction_set(Module module, unsigned kind);

/* The same integer or pointer in a register, of which the code generator then knows nothing. */
Value opaque_copy(Value value);

/* The hash that takes the place of HASH_MARK in this code's symbols. */
const char *hash_of(Buffer code);

#endif
