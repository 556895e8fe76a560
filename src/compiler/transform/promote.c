/* Promotion of local variables to SSA values, by LLVM's own passes. Both first drop the functions that nothing uses. */
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

void promote_locals(Kernel *nam) { run_llvm(nam->module, "globaldce,function(sroa)"); }

/* Unlike sroa, this cannot delete an access that is out of bounds. */
void promote_scalars(Kernel *nam) { run_llvm(nam->module, "globaldce,function(mem2reg)"); }
