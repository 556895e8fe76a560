/* Replaces by traps the calls that a device cannot make. The nam was accepted, so they are unreachable, even if the
 * optimiser has not proved that of the CPU's copy. Otherwise they would reach the linker as undefined symbols. */
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

static bool is_host_only(Value call) {
    if (!LLVMIsACallInst(call)) return false;
    if (!callee_of(call)) return true;
    if (!LLVMIsDeclaration(callee_of(call)) || starts_with(callee_name(call), "llvm.")) return false;
    return !intrinsic_of(call) || is_call_to(call, INTRINSIC_ERROR) || is_call_to(call, INTRINSIC_MISPLACED_TILE);
}

void drop_host_only_code(Kernel *nam) {
    bool traps = false;
    EACH_IN_MODULE(call, nam->module) {
        if (!is_host_only(call)) continue;
        insert_before(call);
        traps = ir_call_named("llvm.trap", void_type, NO_VALUES);
        replace(call, type_of(call) == void_type ? NULL : LLVMGetPoison(type_of(call)));
    }
    if (traps) run_llvm(nam->module, "function(simplifycfg),globaldce");
    EACH_GLOBAL(global, nam->module) {
        if (!LLVMIsDeclaration(global) || is_argument_buffer(global) || is_tile(global)) continue;
        LLVMReplaceAllUsesWith(global, LLVMConstNull(pointer_type));
        LLVMDeleteGlobal(global);
    }
}
