/* Memory accesses for a gang: one scalar access where the lanes share an address, one vector access where theirs lie
 * side by side, and otherwise a gather, a scatter or one access for each lane. */
#include "cpu/vectorize/widener.h"

#include "ir/build.h"
#include "ir/versions.h"

#include <string.h>

static Value call_masked(const Widener *w, const char *name, Value access, Value address) {
    Type vector = LLVMVectorType(accessed_type(access), w->lanes), overloads[] = {vector, type_of(address)};
    Module module = LLVMGetGlobalParent(w->function);
    Value function = LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), overloads, 2);
    unsigned align = (unsigned)size_of(accessed_type(access));
    Value test = test_of(active_lanes(w));
    Value call = LLVMIsALoadInst(access)
                     ? ir_masked_call(function, VALUES(address, test, LLVMConstNull(vector)), 0, align)
                     : ir_masked_call(function, VALUES(vector_of(w, operand(access, 0)), address, test), 1, align);
    copy_aliasing(access, call);
    return call;
}

static bool is_word(Value access) { return size_of(accessed_type(access)) >= 4; }

static Value access_anywhere(Widener *w, Value access) {
    bool loads = LLVMIsALoadInst(access);
    if (!is_word(access) || (!loads && !w->isa->has_mask_registers)) return run_each_lane(w, access);
    return call_masked(w, loads ? "llvm.masked.gather" : "llvm.masked.scatter", access,
                       vector_of(w, address_of(access)));
}

static Value access_every_lane(Widener *w, Value access) {
    if (follows_pattern(w->shapes, address_of(access))) prefetch_pattern(w, access);
    return run_every_lane(w, access);
}

static Value access_each(Widener *w, Value access, Widening *otherwise) {
    return w->unrolls ? widen_either(w, access, is_mask_full(w), access_every_lane, otherwise) : otherwise(w, access);
}

/* Loads at fixed offsets beat the processor's gather. */
static Value access_apart(Widener *w, Value access) {
    bool gathers = LLVMIsALoadInst(access) && is_word(access) && !follows_pattern(w->shapes, address_of(access));
    return gathers ? access_anywhere(w, access) : access_each(w, access, access_anywhere);
}

static Value access_some_in_line(Widener *w, Value access) {
    return call_masked(w, LLVMIsALoadInst(access) ? "llvm.masked.load" : "llvm.masked.store", access,
                       wide_of(w, address_of(access)).scalar);
}

static Value access_all_in_line(Widener *w, Value access) {
    Value address = wide_of(w, address_of(access)).scalar;
    if (!LLVMIsALoadInst(access))
        return store_vectors(w, access, VALUES(vector_of(w, operand(access, 0))), address), NULL;
    Value wide = ir_load(kept_type(w, type_of(access)), address, 1);
    copy_aliasing(access, wide);
    return wide;
}

/* AVX2 masks only words, and some of its processors are slow at that, and do not prefetch for it. */
static Value access_in_line(Widener *w, Value access) {
    Value holds = wide_of(w, address_of(access)).holds;
    if (LLVMIsALoadInst(access) && is_thread_memory(address_of(access)))
        return widen_either(w, access, holds, access_all_in_line, access_anywhere);
    prefetch_ahead(w, access);
    if (w->mask.lanes && w->isa->has_mask_registers && !may_stream(w, access))
        return widen_either(w, access, holds, access_some_in_line, access_anywhere);
    return widen_either(w, access, both(holds, is_mask_full(w)), access_all_in_line,
                        !holds && is_word(access) ? access_some_in_line : access_anywhere);
}

/* Of a value that differs, any lane's may win. */
static Value access_once(Widener *w, Value access) {
    Value stored = NULL;
    if (!LLVMIsALoadInst(access) && is_uniform(shape_of(w->shapes, operand(access, 0)))) {
        stored = wide_of(w, operand(access, 0)).scalar;
    } else if (!LLVMIsALoadInst(access)) {
        Value bits = lane_bits(w, active_lanes(w));
        Value last =
            ir_sub(ir_like(bits, w->lanes - 1), ir_llvm_intrinsic("ctlz", type_of(bits), VALUES(bits, ir_int(i1, 1))));
        stored = LLVMBuildExtractElement(builder(), vector_of(w, operand(access, 0)), last, "");
    }
    Value copy = ir_clone(access);
    LLVMSetOperand(copy, address_index(access), wide_of(w, address_of(access)).scalar);
    if (stored) LLVMSetOperand(copy, 0, stored);
    return copy;
}

/* Cells that only count on one atomic add up among themselves first. */
static bool combine_additions(Widener *w, Value update) {
    if (!LLVMIsAAtomicRMWInst(update) || LLVMGetFirstUse(update)) return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    if (operation != LLVMAtomicRMWBinOpAdd && operation != LLVMAtomicRMWBinOpSub) return false;
    Value amounts = vector_of(w, operand(update, 1));
    amounts = ir_select(test_of(active_lanes(w)), amounts, LLVMConstNull(type_of(amounts)));
    Value total = ir_llvm_intrinsic("vector.reduce.add", type_of(amounts), VALUES(amounts)), copy = ir_clone(update);
    LLVMSetOperand(copy, 0, wide_of(w, address_of(update)).scalar);
    LLVMSetOperand(copy, 1, total);
    return true;
}

void widen_access(Widener *w, Value access) {
    bool loads = LLVMIsALoadInst(access), moves = loads || LLVMIsAStoreInst(access);
    if (widen_in_bundle(w, access) || (loads && !LLVMGetFirstUse(access))) return;
    bool shares_address = is_uniform(shape_of(w->shapes, address_of(access)));
    if (shares_address && moves) return define(w, access, (WideValue){.scalar = access_once(w, access)});
    if (shares_address && combine_additions(w, access)) return;
    Value vector;
    if (!moves || is_atomic_access(access) || LLVMGetVolatile(access))
        vector = access_each(w, access, run_each_lane);
    else
        vector = is_contiguous(w->shapes, access) ? access_in_line(w, access) : access_apart(w, access);
    define(w, access, (WideValue){.vector = vector});
}
