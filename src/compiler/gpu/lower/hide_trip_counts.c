/* NVIDIA's driver unrolls a loop that indexes a local array despite DontUnroll. So each loop that must stay rolled, to
 * keep the code small, gets a bound that no driver can know:   i < 100   =>   i < 100 + opaque_zero() */
#include "ir/build.h"
#include "kernel/kernel.h"

static void hide_bound(Value test) {
    insert_before(test);
    for (unsigned i = 0; i < 2; i++) {
        Value bound = operand(test, i);
        if (!LLVMIsAConstantInt(bound)) continue;
        Value zero = ir_call_to(INTRINSIC_OPAQUE_ZERO, NO_VALUES);
        LLVMSetOperand(test, i, ir_add(ir_resize(zero, type_of(bound)), bound));
    }
}

void hide_trip_counts(Kernel *nam) {
    EACH_IN_MODULE(branch, nam->module)
        if (LLVMIsABranchInst(branch) && LLVMIsConditional(branch) &&
            has_loop_hint(block_of(branch), ROLLED_FOR_SIZE) && LLVMIsAICmpInst(LLVMGetCondition(branch)))
            hide_bound(LLVMGetCondition(branch));
}
