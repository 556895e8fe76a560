/* Cuts a file down to one nam's entry wrapper and what that reaches, as llvm-extract would, and gives them the names in
 * kernel.h. The nam's signature comes from the wrapper's metadata. */
#include "ir/llvm_passes.h"
#include "kernel/metadata.h"

void extract_nam(Kernel *nam) {
    rename_value(entry_wrapper(nam->module, nam->index), ENTRY);
    take_metadata(entry_of(nam), nam);
    EACH_FUNCTION(function, nam->module)
        if (is_entry_wrapper(function)) LLVMSetLinkage(function, LLVMInternalLinkage);
    run_llvm(nam->module, "globaldce");
    EACH_GLOBAL(global, nam->module) {
        if (starts_with(name_of(global), "__nam_arguments_")) rename_value(global, ARGUMENT_BUFFER);
        if (starts_with(name_of(global), "__nam_tile_"))
            rename_value(global, format(TILE_PREFIX "%s", name_of(global)));
    }
}
