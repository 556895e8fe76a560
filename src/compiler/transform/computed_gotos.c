/* Expands indirect branches. LLVM's indirectbr-expand needs a target with retpolines, and switches on 64 bits.
 *
 *     p = &&again; ... goto *p;   =>   p = (void *)1; ... switch ((int)p) { case 1: goto again; } */
#include "ir/build.h"
#include "kernel/kernel.h"

static void lower_goto(Value jump, Map *numbers) {
    Value function = function_of(jump);
    Block nowhere = append_block(function);
    insert_at_end(nowhere);
    LLVMBuildUnreachable(builder());
    insert_before(jump);
    Value target = ir_cast(LLVMPtrToInt, operand(jump, 0), i32);
    Value choice = LLVMBuildSwitch(builder(), target, nowhere, LLVMGetNumSuccessors(jump));
    Map listed = {0};
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
        Block label = LLVMGetSuccessor(jump, i);
        MapValue *number = map_at(numbers, label);
        if (!number->number) number->number = numbers->count;
        /* A label that is listed again keeps its edge, for the phis, under a number that is no address. */
        LLVMAddCase(choice, ir_i32(set_add(&listed, label) ? (int64_t)number->number : -(int64_t)i), label);
        LLVMReplaceAllUsesWith(LLVMBlockAddress(function, label),
                               LLVMConstIntToPtr(ir_i64((int64_t)number->number), pointer_type));
    }
    replace(jump, NULL);
}

void lower_computed_gotos(Kernel *nam) {
    Map numbers = {0};
    EACH_IN_MODULE(instruction, nam->module)
        if (opcode_of(instruction) == LLVMIndirectBr) lower_goto(instruction, &numbers);
}
