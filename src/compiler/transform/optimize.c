/* LLVM's -O2, set up for a GPU: 32-bit registers, and more unrolling, which keeps small arrays in them. */
#include "analysis/address.h"
#include "analysis/code_metrics.h"
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

#include <string.h>

/* In instructions. Beyond this, a high unrolling threshold mostly costs compile time. */
enum { SMALL_KERNEL = 2000 };

/* In one function. Beyond these, -O2 takes quadratic time or worse, mostly in scalar evolution. */
enum { MOST_INSTRUCTIONS = 20000, MOST_BRANCHES = 2000, MOST_LOOPS = 128, MOST_CARRIED = 256 };

/* The part of -O2 that takes about linear time. It unrolls nothing, and threads no jumps. */
#define LIGHT_PIPELINE                                                                                                 \
    "inferattrs,function(lower-expect,simplifycfg,sroa,early-cse),ipsccp,globalopt,deadargelim,cgscc(function-attrs)," \
    "function(" INSTCOMBINE ",simplifycfg,memcpyopt,sroa,early-cse<memssa>,lower-constant-intrinsics,sccp,"            \
    "loop-mssa(licm),dse,adce," INSTCOMBINE ",simplifycfg),globaldce"

/* With 64-bit integers counted as native, LLVM widens loop counters, which doubles their cost. */
static void prefer_32_bits(Module module) {
    const char *layout = LLVMGetDataLayoutStr(module), *widths = strstr(layout, "-n");
    if (widths)
        LLVMSetDataLayout(module, format("%.*s-n32%s", (int)(widths - layout), layout, strchrnul(widths + 1, '-')));
}

static bool indexes_local_array(Module module) {
    EACH_IN_MODULE(access, module) {
        AddressSum place = is_access(access) ? sum_of_address(address_of(access)) : (AddressSum){0};
        if (place.terms.count && LLVMIsAAllocaInst(place.base)) return true;
    }
    return false;
}

/* An array whose elements' addresses are stored stays in memory however far its loops are unrolled. */
static bool links_local_elements(Module module) {
    EACH_IN_MODULE(store, module) {
        if (!LLVMIsAStoreInst(store) || !is_pointer(type_of(operand(store, 0)))) continue;
        AddressSum stored = sum_of_address(operand(store, 0));
        if (stored.terms.count && LLVMIsAAllocaInst(stored.base)) return true;
    }
    return false;
}

static bool is_huge(Module module) {
    CodeMetrics size = measure_module(module);
    return size.instructions > MOST_INSTRUCTIONS || size.branches > MOST_BRANCHES || size.loops > MOST_LOOPS ||
           size.most_carried > MOST_CARRIED;
}

/* Whether a nam is accepted must not depend on its size, so -O2 has the last word on what is reachable. */
static void run_pipeline(Module module) {
    bool is_light = is_huge(module);
    if (is_light) run_llvm(module, LIGHT_PIPELINE);
    if (!is_light || calls_to(module, INTRINSIC_ERROR).count) run_llvm(module, "default<O2>");
}

void set_up_optimizer(Kernel *nam) {
    bool is_heavy = module_size(nam->module) > SMALL_KERNEL || links_local_elements(nam->module);
    int unrolling = is_heavy ? 100 : indexes_local_array(nam->module) ? 2000 : 300;
    /* Checks put a bound on most loops, and LLVM would unroll them all, checks included. */
    if (nam->flags & NAM_IS_CHECKED) unrolling = 40;
    set_llvm_option(format("-unroll-threshold=%d", unrolling));
    prefer_32_bits(nam->module);
    run_llvm(nam->module, "always-inline,globaldce");
}

void optimize(Kernel *nam) {
    run_pipeline(nam->module);
    run_llvm(nam->module, "function(" SCALARIZER ")");
    erase_calls_to(nam->module, INTRINSIC_ANCHOR);
}
