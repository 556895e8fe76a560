/* Atomic expansion. Leaves only the atomics that SPIR-V has: those of 32- and 64-bit integers but for nand, and the
 * addition of floats. LLVM's atomic-expand is not enough: it leaves loads and stores of 8 and 16 bits as they are.
 *
 *     atomicrmw add p, i8 v   =>   a loop with a cmpxchg of the i32 that holds *p
 *     load atomic float p     =>   bitcast (load atomic i32 p) */
#include "ir/build.h"
#include "kernel/kernel.h"
#include "transform/atomics.h"

/* A load, store, exchange or compare-and-swap of a float or a pointer. */
static void use_integers(Value access) {
    Type type = accessed_type(access);
    Value address = address_of(access), old;
    LLVMAtomicOrdering order = ordering_of(access);
    if (LLVMIsAStoreInst(access)) return LLVMSetOperand(access, 0, ir_to_bits(operand(access, 0)));
    if (LLVMIsALoadInst(access)) {
        old = load_atomically(integer_type(bits_of(type)), address, order);
    } else if (LLVMIsAAtomicRMWInst(access)) {
        old = LLVMBuildAtomicRMW(builder(), LLVMAtomicRMWBinOpXchg, address, ir_to_bits(operand(access, 1)), order, 0);
    } else {
        old = LLVMBuildAtomicCmpXchg(builder(), address, ir_to_bits(operand(access, 1)), ir_to_bits(operand(access, 2)),
                                     order, LLVMGetCmpXchgFailureOrdering(access), false);
        old = LLVMBuildExtractValue(builder(), old, 0, "");
    }
    replace_atomic(access, ir_from_bits(old, type));
}

void expand_atomics(Kernel *nam) {
    EACH_IN_MODULE(access, nam->module) {
        if (!is_atomic_access(access)) continue;
        Type type = accessed_type(access);
        insert_before(access);
        if (is_atomic_update(access, LLVMAtomicRMWBinOpFSub)) {
            LLVMSetOperand(access, 1, LLVMBuildFNeg(builder(), operand(access, 1), ""));
            LLVMSetAtomicRMWBinOp(access, LLVMAtomicRMWBinOpFAdd);
        }
        if (bits_of(type) < 32 || is_atomic_update(access, LLVMAtomicRMWBinOpNand) ||
            is_atomic_update(access, LLVMAtomicRMWBinOpFMax) || is_atomic_update(access, LLVMAtomicRMWBinOpFMin))
            emulate_in_place(access);
        else if (!is_integer(type) && !is_atomic_update(access, LLVMAtomicRMWBinOpFAdd))
            use_integers(access);
    }
}
