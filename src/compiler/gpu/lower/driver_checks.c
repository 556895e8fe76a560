/* Adds the functions that check what a driver does not promise, and fault if it fails the nam. The emitter calls one
 * before the entry and one after it. Their traits let every other driver fold them away. */
#include "gpu/lower/lower.h"

#include "analysis/graph.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "transform/transform.h"

/* Later passes make loops of these instructions. */
static bool may_loop(Module module) {
    EACH_IN_MODULE(instruction, module)
        if (is_memory_intrinsic(instruction) || is_atomic_access(instruction)) return true;
    EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function) && has_cycle(function)) return true;
    return false;
}

static bool uses_subgroups(Module module) {
    EACH_IN_MODULE(instruction, module)
        if (is_subgroup_operation(instruction)) return true;
    return false;
}

static void add_check(Kernel *nam, uint32_t flag, const char *name, const char *check) {
    insert_at_end(append_block(LLVMAddFunction(nam->module, name, LLVMFunctionType(void_type, NULL, 0, false))));
    ir_call_named(check, void_type, NO_VALUES);
    LLVMBuildRetVoid(builder());
    nam->driver_checks |= flag;
}

void add_driver_checks(Kernel *nam) {
    if (nam->is_cell_function) return;
    if (may_loop(nam->module)) add_check(nam, NAM_CHECKS_LOOP_CAP, EPILOGUE, "__nam_check_loop_cap");
    if (uses_subgroups(nam->module)) add_check(nam, NAM_CHECKS_LANES, PROLOGUE, "__nam_check_lanes");
    if (!nam->driver_checks) return;
    link_library(nam->module, nam->library);
    run_llvm(nam->module, "always-inline,globaldce");
}
