/* A nam's code for the cpu device: an executor for each instruction set, and one for debuggers. */
#ifndef NAM_CPU_EXECUTORS_H
#define NAM_CPU_EXECUTORS_H

#include "cpu/executor.h"

extern const Target cpu_target;

/* Takes the kernel over. */
Executor new_executor(Kernel nam);
Executor clone_executor(const Executor *code);

/* Sets `code->isa`. Returns false if the nam should have no executor of this kind. */
bool select_instruction_set(Executor *code, unsigned kind);

/* Whether scalar code for its instruction set would be better than the baseline's. */
bool gains_without_vectors(const Executor *code);

/* Adds the executor's fault sites to `result`, and its bitcode if it has any. Disposes of its module. */
void collect_results(Executor *code, CpuCode *result);

/* Waits for all the executors that were started, which must be these, and names them. */
void finish_executors(CpuCode *codes, size_t count);

#endif
