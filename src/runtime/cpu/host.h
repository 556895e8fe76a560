/* What the machine offers the cpu device, and what the environment asks of it. */
#ifndef NAM_RUNTIME_CPU_HOST_H
#define NAM_RUNTIME_CPU_HOST_H

#include "runtime/support/base.h"

#include <sched.h>

enum { MAX_THREADS = 4096 };

typedef struct {
    cpu_set_t masks[MAX_THREADS / CPU_SETSIZE];
} CoreSet;

typedef struct {
    CoreSet before, own;
} Binding;

/* If the calling thread may use exactly `threads` cores, pins it to the one with its number. Returns whether it did. */
bool host_bind_to_core(unsigned thread, unsigned threads, Binding *binding);
/* Undoes that, unless someone has given the thread other cores since. */
void host_unbind(const Binding *binding);

/* $NAM_THREADS, or as many as the affinity mask and the cgroup's quota allow. */
unsigned host_thread_count(void);

/* The machine's memory, or the cgroup's limit if that is less. */
uint64_t host_memory_bytes(void);

typedef enum { CGROUP_CORES, CGROUP_MEMORY } CgroupResource;

/* The cores or bytes that the cgroup at `path` below `root` and its ancestors allow; UINT64_MAX for no limit. */
uint64_t cgroup_limit(CgroupResource resource, const char *root, const char *path);

/* $NAM_CACHE_MIB, or how much last-level cache that many threads have. */
uint64_t host_cache_bytes(unsigned threads);
/* The same for the processor whose caches are described in `folder`; UINT64_MAX if there is nothing to read. */
uint64_t cache_bytes_in(const char *folder, unsigned threads);

/* Orders this thread's non-temporal stores before its later stores. */
void host_finish_streaming(void);

/* The best NAM_EXECUTOR_* kind to use: the debug one under a debugger, unless $NAM_CPU says otherwise. */
unsigned host_executor_kind(void);
/* The best kind that the processor can run. */
unsigned host_instruction_set(void);
/* Whether even a few AVX-512 instructions slow down the code around them. */
bool host_slows_for_avx512(void);
const char *executor_kind_name(unsigned kind);
/* namcc's flag for the executors that this machine would choose among, or NULL for all. */
const char *host_executors_flag(void);

void host_processor_name(char *name, size_t size);

/* The lowest address at which one of the pool's threads may still make a recursive call. */
uint64_t host_stack_floor(void);

#endif
