#include "gpu/contraction.h"

#include "ir/build.h"

static bool is_loose(Value value) {
    return LLVMIsAInstruction(value) && LLVMCanValueUseFastMathFlags(value) &&
           (LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract);
}

static bool is_loose_product(Value value) { return opcode_of(value) == LLVMFMul && is_loose(value); }

static Value negated_if(bool negates, Value x) { return negates ? LLVMBuildFNeg(builder(), x, "") : x; }

static void contract(Value sum) {
    bool subtracts = opcode_of(sum) == LLVMFSub;
    unsigned side = !is_loose_product(operand(sum, 0));
    Value product = operand(sum, side);
    if (!is_loose_product(product) || (type_of(sum) != f32 && type_of(sum) != f64)) return;
    insert_before(sum);
    Value factor = negated_if(subtracts && side, operand(product, 0));
    Value term = negated_if(subtracts && !side, operand(sum, !side));
    Value fused = ir_llvm_intrinsic("fmuladd", type_of(sum), VALUES(factor, operand(product, 1), term));
    LLVMSetFastMathFlags(fused, LLVMFastMathApproxFunc);
    replace(sum, fused);
}

/* LLVM's C API can add a flag but not take one away. */
static void forbid_contraction(Value operation) {
    insert_before(operation);
    Value strict = ir_binary(opcode_of(operation), operand(operation, 0), operand(operation, 1));
    if (opcode_of(strict) == LLVMFDiv && LLVMIsAInstruction(strict))
        LLVMSetFastMathFlags(strict, LLVMFastMathApproxFunc);
    replace(operation, strict);
}

static ValueList loose_operations(Module module) {
    ValueList found = {0};
    EACH_IN_MODULE(instruction, module)
        if (LLVMIsABinaryOperator(instruction) && is_loose(instruction)) PUSH(found, instruction);
    return found;
}

bool fix_contraction(Module module, size_t most) {
    ValueList loose = loose_operations(module);
    if (loose.count > most) return false;
    EACH(operation, loose)
        if (opcode_of(*operation) == LLVMFAdd || opcode_of(*operation) == LLVMFSub) contract(*operation);
    loose = loose_operations(module);
    EACH(operation, loose) forbid_contraction(*operation);
    return true;
}
