/* A nam's code for the cpu device. */
#ifndef NAM_CPU_EXECUTORS_H
#define NAM_CPU_EXECUTORS_H

#include "compile.h"
#include "kernel.h"

/* Starts work on the executors of a nam that was accepted, and adds their fault sites to it. */
void start_executors(Kernel *nam, CpuCode *code);

/* Adds the one for debuggers, unless the nam is beyond it. `source` is the nam's unoptimised module. */
void add_debug_executor(Kernel *nam, Module source, CpuCode *code);

/* Waits for all that were started, which must be these. */
void finish_executors(CpuCode *codes, size_t count);

#endif
