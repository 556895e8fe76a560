/* LLVM's -O2, set up for a GPU: 32-bit registers, and the unrolling that plan_unrolling chose. Huge functions get a
 * lighter pipeline. Afterwards LLVM's scalarizer splits the source's vectors into lanes. */
#include "analysis/code_metrics.h"
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

enum { LLVM_UNROLL_THRESHOLD = 150 };

/* In one function. Beyond these, -O2 takes quadratic time or worse, mostly in scalar evolution. */
enum { MOST_INSTRUCTIONS = 20000, MOST_BRANCHES = 2000, MOST_LOOPS = 128, MOST_CARRIED = 256 };

/* The part of -O2 that takes about linear time. It unrolls nothing, and threads no jumps. */
#define LIGHT_PIPELINE                                                                                                 \
    "inferattrs,function(lower-expect,simplifycfg,sroa,early-cse),ipsccp,globalopt,deadargelim,cgscc(function-attrs)," \
    "function(" INSTCOMBINE ",simplifycfg,memcpyopt,sroa,early-cse<memssa>,lower-constant-intrinsics,sccp,"            \
    "loop-mssa(licm),dse,adce," INSTCOMBINE ",simplifycfg),globaldce"

static bool is_huge(Module module) {
    CodeMetrics size = measure_module(module);
    return size.instructions > MOST_INSTRUCTIONS || size.branches > MOST_BRANCHES || size.loops > MOST_LOOPS ||
           size.most_carried > MOST_CARRIED;
}

void optimize(Kernel *nam) {
    set_llvm_option(format("-unroll-threshold=%u", nam->unroll_threshold ?: LLVM_UNROLL_THRESHOLD));
    prefer_32_bits(nam->module);
    bool is_light = is_huge(nam->module);
    if (is_light) run_llvm(nam->module, LIGHT_PIPELINE);
    /* Whether a nam is accepted must not depend on its size, so -O2 has the last word on which errors are reachable. */
    if (!is_light || calls_to(nam->module, INTRINSIC_ERROR).count) run_llvm(nam->module, "default<O2>");
    run_llvm(nam->module, "function(" SCALARIZER ")");
    erase_calls_to(nam->module, INTRINSIC_CONVERGENT_NOP);
}
