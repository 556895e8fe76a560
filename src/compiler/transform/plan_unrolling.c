/* Chooses LLVM's unroll threshold for a nam. A local array stays in registers only if the loops that index it are fully
 * unrolled, so a small nam that has one gets a high threshold. */
#include "analysis/address.h"
#include "kernel/kernel.h"

/* In instructions. Beyond this, a high threshold mostly costs compile time. */
enum { SMALL_KERNEL = 2000 };

static bool indexes_local_array(Value pointer) {
    AddressSum sum = sum_of_address(pointer);
    return sum.terms.count && LLVMIsAAllocaInst(sum.base);
}

void plan_unrolling(Kernel *nam) {
    bool has_array = false, gains_little = module_size(nam->module) > SMALL_KERNEL;
    EACH_IN_MODULE(access, nam->module) {
        has_array |= is_access(access) && indexes_local_array(address_of(access));
        /* An array whose elements' addresses are stored stays in memory however far its loops are unrolled. */
        gains_little |= LLVMIsAStoreInst(access) && indexes_local_array(operand(access, 0));
    }
    /* Checks put a bound on most loops, and LLVM would unroll them all, checks included. */
    nam->unroll_threshold = nam->flags & NAM_IS_CHECKED ? 40 : gains_little ? 100 : has_array ? 2000 : 300;
}
