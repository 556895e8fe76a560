/* LLVM's own passes, run between the steps of lowering to clean up after them. */
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

/* None of these copies a block or makes an irreducible loop, which would move barriers apart. */
void tidy_lowered(Kernel *nam) {
    run_llvm(nam->module, "function(sroa,early-cse," INSTCOMBINE ",simplifycfg,loop-mssa(licm),adce," SCALARIZER ")");
}

/* These two make no instruction that was not there, so types stay legal. */
void tidy_legalized(Kernel *nam) { run_llvm(nam->module, "globaldce,function(instsimplify,early-cse,adce)"); }
void tidy_variant(Kernel *nam) { run_llvm(nam->module, "function(instsimplify,adce),globaldce"); }
