/* LLVM's own passes. */
#ifndef NAM_IR_LLVM_PASSES_H
#define NAM_IR_LLVM_PASSES_H

#include "ir/versions.h"

/* instcombine aborts if one run leaves it more to do, unless told not to check. */
#define INSTCOMBINE "instcombine<no-verify-fixpoint>"

/* Runs a pipeline in opt's syntax, with no target machine. */
void run_llvm(Module module, const char *pipeline);

/* Sets one of LLVM's process-wide options, such as "-unroll-threshold=150". */
void set_llvm_option(const char *option);

/* Ends the run with E9999 if the module is malformed. */
void verify_module(Module module, const char *after);

#endif
