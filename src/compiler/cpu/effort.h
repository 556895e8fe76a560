/* Keeps the time that LLVM's code generator takes in step with an executor's size. */
#ifndef NAM_CPU_EFFORT_H
#define NAM_CPU_EFFORT_H

#include "cpu/codegen.h"

#include <llvm-c/TargetMachine.h>

/* Returns the level to generate code at. It may cut blocks and set process-wide options, so it is for a job. */
LLVMCodeGenOptLevel limit_effort(const Executor *code);

#endif
