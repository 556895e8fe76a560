/* Adds run-time checks of two things that Vulkan does not promise: that loops run to their end, which older lavapipe's
 * may not, and that a subgroup's lanes hold consecutive cells. Where the traits rule a check out, it folds away.
 *
 *     entry();   =>   prologue: __nam_check_lanes();   entry();   epilogue: __nam_check_loop_cap(); */
#include "gpu/variant.h"

#include "analysis/graph.h"
#include "ir/build.h"

/* Later passes make loops of these instructions. */
static bool may_loop(Module module) {
    EACH_IN_MODULE(instruction, module)
        if (is_memory_intrinsic(instruction) || is_atomic_access(instruction)) return true;
    return has_loop(module);
}

static bool uses_subgroups(Module module) {
    EACH_IN_MODULE(instruction, module)
        if (is_subgroup_operation(instruction)) return true;
    return false;
}

static void add_check(Kernel *nam, uint32_t flag, const char *name, Intrinsic check) {
    insert_at_end(append_block(LLVMAddFunction(nam->module, name, LLVMFunctionType(void_type, NULL, 0, false))));
    ir_call_to(check, NO_VALUES);
    LLVMBuildRetVoid(builder());
    nam->flags |= flag;
}

void add_driver_checks(Kernel *nam) {
    if (may_loop(nam->module)) add_check(nam, NAM_CHECKS_LOOP_CAP, EPILOGUE, LIBCALL_CHECK_LOOP_CAP);
    if (uses_subgroups(nam->module)) add_check(nam, NAM_CHECKS_LANES, PROLOGUE, LIBCALL_CHECK_LANES);
    if (nam->flags & (NAM_CHECKS_LOOP_CAP | NAM_CHECKS_LANES)) inline_library_calls(nam);
}
