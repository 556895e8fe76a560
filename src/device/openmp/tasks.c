/* Explicit tasks. The thread that makes a task runs it at once, which meets all its dependences. */
#include "device/openmp/openmp.h"

enum { FINAL_FLAG = 2, BY_GRAINSIZE = 1, BY_COUNT = 2 };

/* The start of clang's kmp_task_t. The two words in the middle are where libomp keeps the entry's address. */
typedef struct {
    void *shared;
    uint32_t flags, has_more_parts;
    uint32_t part;
} Explicit;

typedef int32_t Entry(int32_t thread, Explicit *task);
typedef void Duplicate(Explicit *to, const Explicit *from, int32_t is_last);

void __nam_omp_make_task(Explicit *task, void *shared, uint32_t flags) {
    task->shared = shared;
    task->flags = flags;
    task->part = 0;
}

/* An untied task comes in parts, and each asks for the next. */
void __nam_omp_continue_task(Explicit *task) { task->has_more_parts = true; }

void __nam_omp_run_task(Explicit *task, Entry *entry) {
    Task saved = self.task;
    self.task.is_explicit = true;
    self.task.is_final |= (task->flags & FINAL_FLAG) != 0;
    do {
        task->has_more_parts = false;
        entry(0, task);
    } while (task->has_more_parts);
    self.task = saved;
}

/* `bounds` is the offset in a task of its first and last iteration. A grain that is strict is exact in all tasks but
 * the last. */
void __nam_omp_run_taskloop(const Explicit *pattern, Entry *entry, Explicit *task, uint64_t bytes, uint64_t bounds,
                            uint32_t schedule, uint64_t grain, uint32_t is_strict, Duplicate *duplicate) {
    const uint64_t *all = (const uint64_t *)((const char *)pattern + bounds);
    uint64_t *own = (uint64_t *)((char *)task + bounds);
    uint64_t first = all[0], count = all[1] + 1 - first, tasks = 1;
    if ((int64_t)count <= 0) return;
    bool is_exact = is_strict && schedule == BY_GRAINSIZE;
    if (schedule == BY_GRAINSIZE && grain) tasks = (is_exact ? count + grain - 1 : count) / grain ?: 1;
    if (schedule == BY_COUNT && grain) tasks = least(grain, count);
    for (; tasks; tasks--) {
        uint64_t length = is_exact && grain ? least(grain, count) : (count + tasks - 1) / tasks;
        __builtin_memcpy(task, pattern, bytes);
        own[0] = first, own[1] = first + length - 1;
        if (duplicate) duplicate(task, pattern, tasks == 1);
        __nam_omp_run_task(task, entry);
        first += length, count -= length;
    }
}
