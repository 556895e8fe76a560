/* Brings in the other sources that the file's nams need, and drops all that no nam reaches. */
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "support/bug.h"
#include "transform/globals.h"

#include <llvm-c/Linker.h>

static bool is_local(Value global) {
    return LLVMGetLinkage(global) == LLVMInternalLinkage || LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

/* Definitions become link-once: the linker takes them only if they are needed, and globaldce drops the unused. */
static void make_optional(Module module, bool keep_entries) {
    for (Value alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias)) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMLinkOnceODRLinkage);
    }
    EACH_GLOBAL(global, module) {
        if (starts_with(name_of(global), "llvm."))
            LLVMDeleteGlobal(global); /* the lists of constructors and of used symbols */
        else
            set_linkage(global, LLVMLinkOnceODRLinkage);
    }
    EACH_FUNCTION(function, module)
        if (!keep_entries || !is_entry_wrapper(function)) set_linkage(function, LLVMLinkOnceODRLinkage);
}

static bool is_missing(Value global) {
    const char *name = name_of(global);
    return LLVMIsDeclaration(global) && !starts_with(name, "llvm.") && !starts_with(name, "__nam_") &&
           !starts_with(name, "nam.");
}

/* Whether `provider` defines something that `module` lacks. With no provider: whether it lacks anything. */
static bool can_use(Module module, Module provider) {
    EACH_FUNCTION(function, module) {
        if (!is_missing(function)) continue;
        Value offer = provider ? LLVMGetNamedFunction(provider, name_of(function)) : NULL;
        if (!provider || (offer && !LLVMIsDeclaration(offer) && !is_local(offer))) return true;
    }
    EACH_GLOBAL(global, module) {
        if (!is_missing(global)) continue;
        Value offer = provider ? LLVMGetNamedGlobal(provider, name_of(global)) : NULL;
        if (!provider || (offer && !LLVMIsDeclaration(offer) && !is_local(offer))) return true;
    }
    return false;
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
        make_optional(helper, false);
        EACH_FUNCTION(function, helper) set_linkage(function, LLVMWeakODRLinkage);
        EACH_GLOBAL(global, helper) set_linkage(global, LLVMWeakODRLinkage);
        if (!merged)
            merged = helper;
        else if (LLVMLinkModules2(merged, helper))
            bug("cannot link %s", path);
    }
    make_optional(merged, false);
    return merged;
}

/* Abandons the file if a helper source does not compile. */
void link_sources(Kernel *file) {
    const DeviceJob *job = file->job;
    Module module = file->module;
    note_file_of_globals(module, 0);
    make_optional(module, true);
    /* With helpers, the file's functions that only they call must still be there. */
    Module reached = job->extra.helper_count ? LLVMCloneModule(module) : module;
    run_llvm(reached, "globaldce");
    bool needs_helpers = job->extra.helper_count && can_use(reached, NULL);
    Module helpers = needs_helpers ? load_helpers(job) : NULL;
    file->is_abandoned = needs_helpers && !helpers;
    if (file->is_abandoned) return;
    if (!helpers || !can_use(reached, helpers)) module = reached, helpers = NULL;

    if (helpers && LLVMLinkModules2(module, helpers)) bug("cannot link the helper sources");
    EACH_FUNCTION(function, module)
        if (!is_entry_wrapper(function)) set_linkage(function, LLVMInternalLinkage);
    EACH_GLOBAL(global, module) set_linkage(global, LLVMInternalLinkage);
    run_llvm(module, "globaldce");
    file->module = module;
}
