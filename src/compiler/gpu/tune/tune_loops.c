#include "gpu/tune/tune.h"

#include "gpu/tune/batches.h"
#include "gpu/tune/foresight.h"
#include "ir/llvm_passes.h"

enum { MOST_GROWTH = 2500 }; /* instructions added to a nam */

void tune_loops(Kernel *nam) {
    InnerLoopList loops = nam->flags & NAM_IS_CHECKED ? (InnerLoopList){0} : find_inner_loops(nam->module);
    if (!loops.count) return;
    mark_early_loads(nam);
    run_llvm(nam->module, "function(lcssa)");
    unsigned growth = 0;
    EACH(loop, loops)
        if (growth < MOST_GROWTH) growth += batch_loop(loop) ?: load_ahead(loop);
    /* While a batch is still many blocks, instcombine would sink each load back to its user's. */
    if (growth) run_llvm(nam->module, "function(simplifycfg)");
}

/* Notes whether some loop ends on data, so that cells leave it at different times. */
void find_divergent_loops(Kernel *nam) {
    InnerLoopList loops = find_inner_loops(nam->module);
    EACH(loop, loops) {
        Needs exits = needs_of_exits(loop);
        if (exits.is_unknown || exits.needs_floats) nam->flags |= NAM_HAS_DIVERGENT_LOOP;
    }
}
