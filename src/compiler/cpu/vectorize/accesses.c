/* Memory accesses for a gang: one scalar access where the lanes share an address, one vector access where theirs lie
 * side by side, and otherwise a gather, a scatter or one access for each lane. */
#include "cpu/vectorize/gang_builder.h"

#include "ir/versions.h"

#include <string.h>

static Value call_masked(const GangBuilder *g, const char *name, Value access, Value address) {
    Type vector = LLVMVectorType(accessed_type(access), g->lanes), overloads[] = {vector, type_of(address)};
    Module module = LLVMGetGlobalParent(g->function);
    Value function = LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), overloads, 2);
    unsigned align = (unsigned)size_of(accessed_type(access));
    Value test = demote(active_lanes(g));
    Value call = LLVMIsALoadInst(access)
                     ? ir_masked_call(function, VALUES(address, test, LLVMConstNull(vector)), 0, align)
                     : ir_masked_call(function, VALUES(vector_of(g, operand(access, 0)), address, test), 1, align);
    copy_aliasing(access, call);
    return call;
}

static bool is_word(Value access) { return size_of(accessed_type(access)) >= 4; }

static Value gather_or_scatter(GangBuilder *g, Value access) {
    bool loads = LLVMIsALoadInst(access);
    if (!is_word(access) || (!loads && !g->isa->has_mask_registers)) return run_each_lane(g, access);
    return call_masked(g, loads ? "llvm.masked.gather" : "llvm.masked.scatter", access,
                       vector_of(g, address_of(access)));
}

static Value access_every_lane(GangBuilder *g, Value access) {
    if (is_rematerializable(g->shapes, address_of(access))) prefetch_end_lanes(g, access);
    return run_every_lane(g, access);
}

static Value access_each(GangBuilder *g, Value access, Emission *otherwise) {
    return g->unrolls_lanes ? emit_either(g, access, is_mask_full(g), access_every_lane, otherwise)
                            : otherwise(g, access);
}

/* Loads at fixed offsets beat the processor's gather. */
static Value access_scattered(GangBuilder *g, Value access) {
    bool gathers = LLVMIsALoadInst(access) && is_word(access) && !is_rematerializable(g->shapes, address_of(access));
    return gathers ? gather_or_scatter(g, access) : access_each(g, access, gather_or_scatter);
}

static Value access_masked(GangBuilder *g, Value access) {
    return call_masked(g, LLVMIsALoadInst(access) ? "llvm.masked.load" : "llvm.masked.store", access,
                       scalar_of(g, address_of(access)));
}

static Value access_unmasked(GangBuilder *g, Value access) {
    Value address = scalar_of(g, address_of(access));
    if (!LLVMIsALoadInst(access))
        return store_vectors(g, access, VALUES(vector_of(g, operand(access, 0))), address), NULL;
    Value wide = ir_load(vector_type(g, type_of(access)), address, 1);
    copy_aliasing(access, wide);
    return wide;
}

/* AVX2 masks only words, and on some processors a masked access is slow, and does not train the prefetcher. */
static Value access_contiguous(GangBuilder *g, Value access) {
    Value holds = gang_value(g, address_of(access)).holds;
    if (LLVMIsALoadInst(access) && is_thread_memory(address_of(access)))
        return emit_either(g, access, holds, access_unmasked, gather_or_scatter);
    prefetch_ahead(g, access);
    if (g->mask.lanes && g->isa->has_mask_registers && !may_be_nontemporal(g, access))
        return emit_either(g, access, holds, access_masked, gather_or_scatter);
    return emit_either(g, access, both(holds, is_mask_full(g)), access_unmasked,
                       !holds && is_word(access) ? access_masked : gather_or_scatter);
}

/* For an address that the lanes share. If they store different values, any lane's may win. */
static Value access_once(GangBuilder *g, Value access) {
    Value stored = NULL;
    if (!LLVMIsALoadInst(access) && is_uniform(g->shapes, operand(access, 0))) {
        stored = scalar_of(g, operand(access, 0));
    } else if (!LLVMIsALoadInst(access)) {
        Value bits = lane_bits(g, active_lanes(g));
        Value last =
            ir_sub(ir_like(bits, g->lanes - 1), ir_llvm_intrinsic("ctlz", type_of(bits), VALUES(bits, ir_int(i1, 1))));
        stored = LLVMBuildExtractElement(builder(), vector_of(g, operand(access, 0)), last, "");
    }
    Value copy = ir_clone(access);
    LLVMSetOperand(copy, address_index(access), scalar_of(g, address_of(access)));
    if (stored) LLVMSetOperand(copy, 0, stored);
    return copy;
}

/* Lanes that add to one atomic and ignore the result add up among themselves first. */
static bool combine_additions(GangBuilder *g, Value update) {
    if (!LLVMIsAAtomicRMWInst(update) || LLVMGetFirstUse(update)) return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    if (operation != LLVMAtomicRMWBinOpAdd && operation != LLVMAtomicRMWBinOpSub) return false;
    Value amounts = vector_of(g, operand(update, 1));
    amounts = ir_select(demote(active_lanes(g)), amounts, LLVMConstNull(type_of(amounts)));
    Value total = ir_llvm_intrinsic("vector.reduce.add", type_of(amounts), VALUES(amounts)), copy = ir_clone(update);
    LLVMSetOperand(copy, 0, scalar_of(g, address_of(update)));
    LLVMSetOperand(copy, 1, total);
    return true;
}

void vectorize_access(GangBuilder *g, Value access) {
    bool loads = LLVMIsALoadInst(access), moves = loads || LLVMIsAStoreInst(access);
    if (vectorize_in_group(g, access) || (loads && !LLVMGetFirstUse(access))) return;
    bool shares_address = is_uniform(g->shapes, address_of(access));
    if (shares_address && moves) return define(g, access, (GangValue){.scalar = access_once(g, access)});
    if (shares_address && combine_additions(g, access)) return;
    Value vector;
    if (!moves || is_atomic_access(access) || LLVMGetVolatile(access))
        vector = access_each(g, access, run_each_lane);
    else
        vector = is_contiguous(g->shapes, access) ? access_contiguous(g, access) : access_scattered(g, access);
    define(g, access, (GangValue){.vector = vector});
}
