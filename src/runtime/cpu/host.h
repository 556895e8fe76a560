/* What the machine offers the cpu device, and what the environment asks of it. */
#ifndef NAM_RUNTIME_CPU_HOST_H
#define NAM_RUNTIME_CPU_HOST_H

#include "runtime/support/base.h"

/* $NAM_THREADS, or as many as the affinity mask and the cgroup's quota allow. */
unsigned host_thread_count(void);

/* The cores' worth of time that the cgroup at `path` below `root`, and those above it, allow; UINT64_MAX if no limit.
 */
uint64_t cgroup_core_limit(const char *root, const char *path);

/* The best NAM_EXECUTOR_* kind to use: the debug one under a debugger, unless $NAM_CPU says otherwise. */
unsigned host_executor_kind(void);
/* The best that the processor can run. */
unsigned host_instruction_set(void);
const char *executor_kind_name(unsigned kind);

void host_processor_name(char *name, size_t size);

/* Whether the calling thread rounds to nearest and keeps subnormals. */
bool has_default_arithmetic(void);

#endif
