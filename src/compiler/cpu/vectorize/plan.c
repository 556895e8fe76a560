/* Each of these passes allows one of the optimisations inside `vectorize`, so that each has a name that turns it off.
 * The file that is named beside the pass has the optimisation, and decides where it applies. */
#include "cpu/executor.h"

/* In instructions: the most that gets an unmasked copy at all, and the most that gets one even without guards. */
enum { LARGEST_MAIN_LOOP = 600, LARGEST_FULL_GANG = 200 };

enum { MOST_OBJECT_BYTES = 512 }; /* of one cell in a wide gang */

static VectorPlan *plan_of(Kernel *nam) { return &executor_of(nam)->plan; }

/* main_loop.c. A collective nam has no main loop, since a gang that is resumed must find the function that it left.
 * A recursive nam spends its time in its callees, which have one form each. */
void plan_unmasked_gangs(Kernel *nam) {
    if (executor_of(nam)->info.flags & NAM_EXECUTOR_RECURSES) return;
    size_t size = instruction_count(entry_of(nam));
    plan_of(nam)->main_loop = size <= LARGEST_MAIN_LOOP && !(nam->flags & NAM_IS_COLLECTIVE);
    plan_of(nam)->full_gang = size <= LARGEST_FULL_GANG;
}

/* guards.c */
void plan_speculative_guards(Kernel *nam) { plan_of(nam)->guards = true; }

/* gang_width.c. The lanes' objects should stay in the first-level cache. A wide gang that is suspended has only the
 * frames of the gangs that it replaces, which may not suit an object's alignment. */
void plan_wide_gangs(Kernel *nam) {
    uint64_t bytes = 0;
    EACH_INSTRUCTION(object, LLVMGetEntryBasicBlock(entry_of(nam)))
        if (LLVMIsAAllocaInst(object)) bytes += object_size(object);
    plan_of(nam)->wide_gangs = bytes <= (nam->flags & NAM_IS_COLLECTIVE ? 0 : MOST_OBJECT_BYTES);
}

/* interleave_groups.c */
void plan_interleave_groups(Kernel *nam) { plan_of(nam)->interleave_groups = true; }

/* narrowing.c, and comparisons.c */
void plan_narrowing(Kernel *nam) { plan_of(nam)->narrowing = true; }

/* nontemporal.c. Another cell's load might not see such a store. */
void plan_nontemporal_stores(Kernel *nam) {
    plan_of(nam)->nontemporal_stores = !(nam->flags & (NAM_IS_COLLECTIVE | NAM_READS_STORED));
}

/* prefetch.c */
void plan_prefetches(Kernel *nam) { plan_of(nam)->prefetches = true; }

/* yields.c. Only a gang that has barriers can be resumed. */
void plan_yields(Kernel *nam) { plan_of(nam)->yields = calls_to(nam->module, INTRINSIC_SYNC).count; }
