/* Running LLVM's own passes. */
#pragma once

#include "ir/versions.h"

/* instcombine aborts if one run leaves it more to do, unless told not to check. */
#define INSTCOMBINE "instcombine<no-verify-fixpoint>"

/* Runs a pipeline in opt's syntax, with no target machine. */
void run_llvm(Module module, const char *pipeline);

/* Makes 32 bits the only native width of integers. Otherwise LLVM widens counters and indices, which doubles their
 * cost, and loses the knowledge that they do not overflow. */
void prefer_32_bits(Module module);

/* Inlines every call of the internal functions among a set, and drops those functions. */
void inline_functions(Module module, Map functions);
/* Tells LLVM's pass always-inline to inline every call of a function, or none. */
void set_inlining(Value function, bool inlines);

/* Sets one of LLVM's process-wide options, such as "-unroll-threshold=150". */
void set_llvm_option(const char *option);

/* Ends the run with E9999 if the module is malformed. */
void verify_module(Module module, const char *after);
