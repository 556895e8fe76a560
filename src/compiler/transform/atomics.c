/* Leaves only the atomics that SPIR-V has: those of 32- and 64-bit integers but for nand, and the addition of
 * floats. */
#include "transform/atomics.h"

#include "ir/build.h"
#include "kernel/kernel.h"
#include "support/bug.h"

static Value pick(LLVMIntPredicate keep_old, Value old, Value v) {
    return ir_select(ir_compare(keep_old, old, v), old, v);
}

Value atomic_result(Value access, Value old) {
    if (LLVMIsAStoreInst(access)) return operand(access, 0);
    Value v = operand(access, 1);
    if (LLVMIsAAtomicCmpXchgInst(access)) return ir_select(ir_compare(LLVMIntEQ, old, v), operand(access, 2), old);
    switch (LLVMGetAtomicRMWBinOp(access)) {
    case LLVMAtomicRMWBinOpXchg: return v;
    case LLVMAtomicRMWBinOpAdd: return ir_add(old, v);
    case LLVMAtomicRMWBinOpSub: return ir_sub(old, v);
    case LLVMAtomicRMWBinOpAnd: return ir_and(old, v);
    case LLVMAtomicRMWBinOpNand: return ir_not(ir_and(old, v));
    case LLVMAtomicRMWBinOpOr: return ir_or(old, v);
    case LLVMAtomicRMWBinOpXor: return ir_xor(old, v);
    case LLVMAtomicRMWBinOpMax: return pick(LLVMIntSGT, old, v);
    case LLVMAtomicRMWBinOpMin: return pick(LLVMIntSLT, old, v);
    case LLVMAtomicRMWBinOpUMax: return pick(LLVMIntUGT, old, v);
    case LLVMAtomicRMWBinOpUMin: return pick(LLVMIntULT, old, v);
    case LLVMAtomicRMWBinOpFAdd: return ir_binary(LLVMFAdd, old, v);
    case LLVMAtomicRMWBinOpFSub: return ir_binary(LLVMFSub, old, v);
    case LLVMAtomicRMWBinOpFMax: return ir_llvm_intrinsic("maxnum", type_of(v), VALUES(old, v));
    case LLVMAtomicRMWBinOpFMin: return ir_llvm_intrinsic("minnum", type_of(v), VALUES(old, v));
    default: bug_at(access, "an unknown atomic operation");
    }
}

static void replace_with_old(Value access, Value old) {
    insert_before(access);
    if (LLVMIsAAtomicCmpXchgInst(access))
        old = ir_gather(type_of(access), (Value[]){old, ir_compare(LLVMIntEQ, old, operand(access, 1))});
    replace(access, old);
}

void make_access_plain(Value access, ValueList *plain) {
    insert_before(access);
    Value old = LLVMIsAStoreInst(access) ? NULL : ir_load(accessed_type(access), address_of(access), 0);
    if (old) PUSH(*plain, old);
    if (!LLVMIsALoadInst(access)) PUSH(*plain, ir_store(atomic_result(access, old), address_of(access), 0));
    replace_with_old(access, old);
}

static LLVMAtomicOrdering ordering_of(Value access) {
    LLVMAtomicOrdering order =
        LLVMIsAAtomicCmpXchgInst(access) ? LLVMGetCmpXchgSuccessOrdering(access) : LLVMGetOrdering(access);
    return order == LLVMAtomicOrderingUnordered ? LLVMAtomicOrderingMonotonic : order;
}

Value load_atomically(Type type, Value address, LLVMAtomicOrdering order) {
    Value load = ir_load(type, address, 0);
    LLVMSetOrdering(load, order);
    return load;
}

static Value part_of(Value word, Value shift, Type type) {
    return ir_from_bits(ir_resize(ir_binary(LLVMLShr, word, shift), integer_type(bits_of(type))), type);
}

void emulate_atomic(Value access, Value word, Type word_type, Value shift) {
    Type type = accessed_type(access);
    insert_before(access);
    shift = ir_resize(shift, word_type);
    if (LLVMIsALoadInst(access))
        return replace(access, part_of(load_atomically(word_type, word, ordering_of(access)), shift, type));

    Block after = split_before(access), before = current_block(), retry = block_before(after);
    Value first = load_atomically(word_type, word, LLVMAtomicOrderingMonotonic);
    Value others = ir_not(ir_binary(LLVMShl, ir_low_bits(word_type, bits_of(type)), shift));
    ir_jump(retry);
    insert_at_end(retry);
    Value expected = ir_phi(word_type), old = part_of(expected, shift, type);
    Value part = ir_binary(LLVMShl, ir_resize(ir_to_bits(atomic_result(access, old)), word_type), shift);
    Value swap = LLVMBuildAtomicCmpXchg(builder(), word, expected, ir_or(ir_and(expected, others), part),
                                        ordering_of(access), LLVMAtomicOrderingMonotonic, false);
    Value found = LLVMBuildExtractValue(builder(), swap, 0, "");
    ir_branch(ir_compare(LLVMIntEQ, found, expected), after, retry);
    add_incoming(expected, first, before);
    add_incoming(expected, found, retry);
    replace_with_old(access, old);
}

void emulate_in_place(Value access) {
    Type type = accessed_type(access);
    insert_before(access);
    if (bits_of(type) >= 32) return emulate_atomic(access, address_of(access), integer_type(bits_of(type)), ir_i32(0));
    Value within = ir_and(ir_to_bits(address_of(access)), ir_i64(3));
    emulate_atomic(access, ir_offset(address_of(access), ir_sub(ir_i64(0), within)), i32, ir_shl(within, 3));
}

/* A load, store, exchange or compare-and-swap of a float or a pointer. */
static void use_integers(Value access) {
    Type type = accessed_type(access);
    Value address = address_of(access), old = NULL;
    LLVMAtomicOrdering order = ordering_of(access);
    insert_before(access);
    if (LLVMIsAStoreInst(access)) {
        LLVMSetOperand(access, 0, ir_to_bits(operand(access, 0)));
        return;
    }
    if (LLVMIsALoadInst(access)) {
        old = load_atomically(integer_type(bits_of(type)), address, order);
    } else if (LLVMIsAAtomicRMWInst(access)) {
        old = LLVMBuildAtomicRMW(builder(), LLVMAtomicRMWBinOpXchg, address, ir_to_bits(operand(access, 1)), order,
                                 false);
    } else {
        old = LLVMBuildAtomicCmpXchg(builder(), address, ir_to_bits(operand(access, 1)), ir_to_bits(operand(access, 2)),
                                     order, LLVMGetCmpXchgFailureOrdering(access), false);
        old = LLVMBuildExtractValue(builder(), old, 0, "");
    }
    replace_with_old(access, ir_from_bits(old, type));
}

bool is_atomic_update(Value access, LLVMAtomicRMWBinOp operation) {
    return LLVMIsAAtomicRMWInst(access) && LLVMGetAtomicRMWBinOp(access) == operation;
}

void expand_atomics(Kernel *nam) {
    EACH_IN_MODULE(access, nam->module) {
        if (!is_atomic_access(access)) continue;
        Type type = accessed_type(access);
        if (is_atomic_update(access, LLVMAtomicRMWBinOpFSub)) {
            insert_before(access);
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
