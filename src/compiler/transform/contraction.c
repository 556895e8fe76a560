/* Floating-point contraction, for NAM_FAST:   a * b + c   =>   fmuladd(a, b, c)
 *
 * A code generator might choose differently in each program that holds the nam, so namcc makes the choice for all its
 * forms. Left to itself, NVIDIA's driver would also fuse no doubles, since the module asks for round-to-nearest. */
#include "transform/contraction.h"

#include "ir/build.h"

static bool is_contractible(Value value) {
    return LLVMIsAInstruction(value) && LLVMCanValueUseFastMathFlags(value) &&
           (LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract);
}

static bool is_contractible_product(Value value) { return opcode_of(value) == LLVMFMul && is_contractible(value); }

static Value negated_if(bool negates, Value x) { return negates ? LLVMBuildFNeg(builder(), x, "") : x; }

static void contract(Value sum) {
    bool subtracts = opcode_of(sum) == LLVMFSub;
    if ((!subtracts && opcode_of(sum) != LLVMFAdd) || (type_of(sum) != f32 && type_of(sum) != f64)) return;
    unsigned side = !is_contractible_product(operand(sum, 0));
    Value product = operand(sum, side);
    if (!is_contractible_product(product)) return;
    insert_before(sum);
    Value factors[] = {operand(product, 0), operand(product, 1)};
    Value *cheaper = &factors[LLVMIsAConstant(factors[1]) != NULL]; /* to negate */
    *cheaper = negated_if(subtracts && side, *cheaper);
    Value term = negated_if(subtracts && !side, operand(sum, !side));
    Value fused = ir_llvm_intrinsic("fmuladd", type_of(sum), VALUES(factors[0], factors[1], term));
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

static ValueList contractible_operations(Module module) {
    ValueList found = {0};
    EACH_IN_MODULE(instruction, module)
        if (LLVMIsABinaryOperator(instruction) && is_contractible(instruction)) PUSH(found, instruction);
    return found;
}

bool may_contract(Module module) { return contractible_operations(module).count; }

bool fix_contraction(Module module, size_t most) {
    ValueList operations = contractible_operations(module);
    if (operations.count > most) return false;
    EACH(operation, operations) contract(*operation);
    operations = contractible_operations(module);
    EACH(operation, operations) forbid_contraction(*operation);
    return true;
}
