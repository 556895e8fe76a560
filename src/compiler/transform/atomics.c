/* Atomic operations in terms of others; see atomics.h. */
#include "transform/atomics.h"

#include "ir/build.h"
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

void replace_atomic(Value access, Value old) {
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
    replace_atomic(access, old);
}

LLVMAtomicOrdering ordering_of(Value access) {
    if (LLVMIsAAtomicCmpXchgInst(access)) return LLVMGetCmpXchgSuccessOrdering(access);
    return MAX(LLVMGetOrdering(access), LLVMAtomicOrderingMonotonic);
}

Value load_atomically(Type type, Value address, LLVMAtomicOrdering order) {
    Value load = ir_load(type, address, 0);
    LLVMSetOrdering(load, order);
    return load;
}

static Value extract_field(Value word, Value shift, Type type) {
    return ir_from_bits(ir_resize(ir_binary(LLVMLShr, word, shift), integer_type(bits_of(type))), type);
}

void emulate_atomic(Value access, Value word, Type word_type, Value shift) {
    Type type = accessed_type(access);
    insert_before(access);
    shift = ir_resize(shift, word_type);
    if (LLVMIsALoadInst(access))
        return replace(access, extract_field(load_atomically(word_type, word, ordering_of(access)), shift, type));

    Block after = split_before(access), before = current_block(), retry = block_before(after);
    Value first = load_atomically(word_type, word, LLVMAtomicOrderingMonotonic);
    Value others = ir_not(ir_binary(LLVMShl, ir_low_bits(word_type, bits_of(type)), shift));
    ir_jump(retry);
    insert_at_end(retry);
    Value expected = ir_phi(word_type), old = extract_field(expected, shift, type);
    Value field = ir_binary(LLVMShl, ir_resize(ir_to_bits(atomic_result(access, old)), word_type), shift);
    Value swap = LLVMBuildAtomicCmpXchg(builder(), word, expected, ir_or(ir_and(expected, others), field),
                                        ordering_of(access), LLVMAtomicOrderingMonotonic, false);
    Value found = LLVMBuildExtractValue(builder(), swap, 0, "");
    ir_branch(ir_compare(LLVMIntEQ, found, expected), after, retry);
    add_incoming(expected, first, before);
    add_incoming(expected, found, retry);
    replace_atomic(access, old);
}

void emulate_in_place(Value access) {
    Type type = accessed_type(access);
    insert_before(access);
    if (bits_of(type) >= 32) return emulate_atomic(access, address_of(access), integer_type(bits_of(type)), ir_i32(0));
    Value within = ir_and(ir_to_bits(address_of(access)), ir_i64(3));
    emulate_atomic(access, ir_offset(address_of(access), ir_sub(ir_i64(0), within)), i32, ir_shl(within, 3));
}
