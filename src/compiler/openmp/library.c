/* Links the device's OpenMP library, and inlines it, with each function that needs the thread's state. That state is
 * then a local variable of the region, and becomes registers and constants.
 *
 *     omp_get_thread_num()   =>   the cell's position in its tile, or 0 */
#include "analysis/calls.h"
#include "ir/constants.h"
#include "ir/llvm_passes.h"
#include "openmp/openmp.h"
#include "support/bug.h"
#include "transform/link_library.h"

#include <llvm-c/Linker.h>

#define STATE "__nam_omp_self"
#define OWN_MARK "nam.openmp_library"

static void link_openmp_library(const Kernel *form) {
    Module library = load_module(form->job->openmp_library, false);
    LLVMSetTarget(library, LLVMGetTarget(form->module));
    LLVMSetDataLayout(library, LLVMGetDataLayoutStr(form->module));
    EACH_FUNCTION(function, library) {
        if (LLVMIsDeclaration(function)) continue;
        set_linkage(function, LLVMLinkOnceODRLinkage);
        remove_attribute(function, LLVMAttributeFunctionIndex, "target-cpu");
        remove_attribute(function, LLVMAttributeFunctionIndex, "target-features");
        add_attribute(function, OWN_MARK);
    }
    rename_conflicting_flags(library, form->module, SIZE_MAX);
    if (LLVMLinkModules2(form->module, library)) bug("cannot link %s", form->job->openmp_library);
    Map inlined = {0};
    EACH_FUNCTION(function, form->module) {
        if (!attribute_text(function, OWN_MARK) || LLVMIsDeclaration(function)) continue;
        set_linkage(function, LLVMInternalLinkage);
        if (!has_attribute(function, LLVMAttributeFunctionIndex, "noinline")) set_add(&inlined, function);
    }
    inline_unless_recursive(form->module, inlined);
}

static bool uses_state(Value instruction) {
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        ValueList named = {0};
        if (LLVMIsAConstant(operand(instruction, i))) find_globals(operand(instruction, i), false, &(Map){0}, &named);
        EACH(global, named)
            if (equal(name_of(*global), STATE)) return true;
    }
    return false;
}

/* If another function still uses the state, it stays a variable that each cell has. */
static void localize_state(const Kernel *form, Value state) {
    ValueList users = users_through_constants(state);
    EACH(user, users) {
        if (function_of(*user) == region_of(form)) continue;
        LLVMSetInitializer(state, LLVMGetUndef(LLVMGlobalGetValueType(state)));
        LLVMSetLinkage(state, LLVMInternalLinkage);
        LLVMSetThreadLocal(state, true);
        return;
    }
    Map only = {0};
    set_add(&only, state);
    expose_globals(form->module, &only);
    insert_at_start(region_of(form));
    Value local = ir_variable(LLVMGlobalGetValueType(state));
    EACH_IN_FUNCTION(marker, region_of(form))
        if (exposed_global(marker) == state) replace(marker, local);
}

void inline_openmp_library(Kernel *form) {
    link_openmp_library(form);
    /* The functions that the library calls through its parameters are known now. */
    run_llvm(form->module, format("function(sroa,early-cse,%s)", flow_simplifier(form)));
    inline_unless_recursive(form->module, functions_reaching(form->module, uses_state));
    Value state = LLVMGetNamedGlobal(form->module, STATE);
    if (state) localize_state(form, state);
    simplify_region(form);
}
