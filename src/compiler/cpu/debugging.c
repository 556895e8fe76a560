/* The executor for debuggers is not optimised, and has its calls and variables on the thread's own stack, where a
 * debugger expects them. These two passes keep it from overflowing that stack. */
#include "cpu/executor.h"

#include "analysis/calls.h"
#include "ir/build.h"
#include "transform/stack.h"

enum { MOST_OBJECT_BYTES = 1 << 20 };

/* Each recursive call takes an empty frame from the cell's stack too, so that endless recursion is still E3001. */
void limit_recursion(Kernel *nam) {
    CallGraph calls = call_graph_of(nam->module);
    EACH(group, calls.bottom_up) {
        if (!is_cycle(&calls.graph, *group)) continue;
        Value site = overflow_site(nam, call_within(&calls, *group));
        EACH(node, *group) {
            Value function = calls.functions.at[*node];
            Value frame = push_frame(nam, hoist_static_allocas(function), ir_i64(STACK_STEP), site);
            pop_frames_at_returns(nam, function, frame);
        }
    }
}

static bool fits_debug_executor(const Kernel *nam) {
    EACH_IN_MODULE(call, nam->module)
        if (is_collective(call) && function_of(call) != entry_of(nam)) return false;
    CallGraph calls = call_graph_of(nam->module);
    uint64_t bytes = 0;
    EACH(group, calls.bottom_up) {
        EACH(node, *group) {
            uint64_t own = object_bytes(calls.functions.at[*node]);
            if (own > LARGEST_ON_STACK && is_cycle(&calls.graph, *group)) return false;
            bytes += own;
        }
    }
    EACH_GLOBAL(global, nam->module)
        if (!LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global)) bytes += object_size(global);
    return bytes <= MOST_OBJECT_BYTES;
}

void check_debug_executor(Kernel *nam) { nam->is_abandoned = !fits_debug_executor(nam); }
