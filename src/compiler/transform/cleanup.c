/* The passes that only run some of LLVM's own, to clean up after others. */
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

void promote_locals(Kernel *nam) { run_llvm(nam->module, "globaldce,function(sroa)"); }

/* Unlike sroa, this cannot delete an access that is out of bounds. */
void promote_scalars(Kernel *nam) { run_llvm(nam->module, "globaldce,function(mem2reg)"); }

/* None of these copies a block or makes an irreducible loop, which would move barriers apart. */
void tidy_lowered(Kernel *nam) {
    run_llvm(nam->module, "function(sroa,early-cse," INSTCOMBINE ",simplifycfg,loop-mssa(licm),adce," SCALARIZER ")");
}

/* These two make no instruction that was not there, so types stay legal. */
void tidy_legalized(Kernel *nam) { run_llvm(nam->module, "globaldce,function(instsimplify,early-cse,adce)"); }
void tidy_variant(Kernel *nam) { run_llvm(nam->module, "function(instsimplify,adce),globaldce"); }

void scalarize(Kernel *nam) { run_llvm(nam->module, "function(" INSTCOMBINE "," SCALARIZER ")"); }
void tidy_bound_entry(Kernel *nam) { run_llvm(nam->module, "function(mem2reg,instsimplify,early-cse,adce)"); }
