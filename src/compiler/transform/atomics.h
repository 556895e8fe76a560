/* Atomic operations in terms of others. */
#pragma once

#include "ir/ir.h"

/* Replaces an atomic access by ones of `word_type` at `word`, in which its value lies from bit `shift` up. An
 * update becomes a compare-and-swap loop. */
void emulate_atomic(Value access, Value word, Type word_type, Value shift);

/* The same, in the aligned word that holds the value. */
void emulate_in_place(Value access);

/* Builds what an atomic access leaves in memory that held `old`. */
Value atomic_result(Value access, Value old);

Value load_atomically(Type type, Value address, LLVMAtomicOrdering order);
LLVMAtomicOrdering ordering_of(Value access); /* on success; at least monotonic */
static inline bool is_atomic_update(Value access, LLVMAtomicRMWBinOp operation) {
    return LLVMIsAAtomicRMWInst(access) && LLVMGetAtomicRMWBinOp(access) == operation;
}

/* Erases an atomic access, given the value that it would have found in memory. */
void replace_atomic(Value access, Value old);

/* Replaces an atomic access to the cell's own memory by plain ones, which it appends to `plain`. */
void make_access_plain(Value access, ValueList *plain);
