/* Links the helper sources (--with) that the file's nams need, makes all but the entry wrappers internal, and drops
 * what no nam reaches. */
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "support/bug.h"
#include "transform/globals.h"

#include <llvm-c/Linker.h>

/* Gives all definitions one linkage. The linker takes link-once ones only if they are needed, and weak ones always. */
static void set_linkages(Module module, LLVMLinkage linkage, bool keeps_entries) {
    for (Value alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias)) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMLinkOnceODRLinkage);
    }
    EACH_GLOBAL(global, module)
        if (starts_with(name_of(global), "llvm.")) LLVMDeleteGlobal(global); /* such as the list of constructors */
    EACH_SYMBOL(symbol, module)
    if (!keeps_entries || !is_entry_wrapper(symbol)) set_linkage(symbol, linkage);
}

/* Merges all the helpers first, so that each static variable is linked once however they call each other. */
static Module load_helpers(const DeviceJob *job) {
    Module merged = NULL;
    for (size_t i = 0; i < job->extra.helper_count; i++) {
        const char *path = job->extra.helper(job->extra.context, i);
        if (!path) return NULL;
        Module helper = load_module(path, false);
        declare_tile_variables(&(Kernel){job, .module = helper});
        note_file_of_globals(helper, i + 1);
        set_linkages(helper, LLVMWeakODRLinkage, false);
        if (!merged)
            merged = helper;
        else if (LLVMLinkModules2(merged, helper))
            bug("cannot link %s", path);
    }
    set_linkages(merged, LLVMLinkOnceODRLinkage, false);
    return merged;
}

/* Whether the nams reach something undefined. A copy tells, since functions that only the helpers call must stay. */
static bool needs_helpers(const Kernel *file) {
    static const char *const reserved[] = {"llvm.", "__nam_", "nam."};
    if (!file->job->extra.helper_count) return false;
    Module reached = LLVMCloneModule(file->module);
    run_llvm(reached, "globaldce");
    bool lacks = false;
    EACH_SYMBOL(symbol, reached) lacks |= LLVMIsDeclaration(symbol) && !ANY_OF(starts_with, name_of(symbol), reserved);
    LLVMDisposeModule(reached);
    return lacks;
}

/* Abandons the file if a helper source does not compile. */
void link_sources(Kernel *file) {
    note_file_of_globals(file->module, 0);
    set_linkages(file->module, LLVMLinkOnceODRLinkage, true);
    if (needs_helpers(file)) {
        Module helpers = load_helpers(file->job);
        file->is_abandoned = !helpers;
        if (helpers && LLVMLinkModules2(file->module, helpers)) bug("cannot link the helper sources");
    }
    set_linkages(file->module, LLVMInternalLinkage, true);
    run_llvm(file->module, "globaldce");
}
