/* LLVM's own passes, run to get code ready for the vectoriser. */
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

/* Splits the source's own vectors into scalars. */
void scalarize(Kernel *nam) { run_llvm(nam->module, "globaldce,function(" INSTCOMBINE "," SCALARIZER ")"); }

void tidy_bound_entry(Kernel *nam) { run_llvm(nam->module, "function(mem2reg,instsimplify,early-cse,adce)"); }
