/* Memory accesses for a gang: one scalar access where the lanes share an address, one vector access where theirs lie
 * side by side, and otherwise a gather, a scatter or one access for each lane. */
#include "cpu/vectorize/gang_builder.h"

#include "analysis/address.h"
#include "ir/versions.h"

#include <string.h>

static Value call_masked(const GangBuilder *g, const char *name, Value access, Type type, Value address) {
    Type vector = LLVMVectorType(type, g->lanes), overloads[] = {vector, type_of(address)};
    Module module = LLVMGetGlobalParent(g->function);
    Value function = LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), overloads, 2);
    unsigned align = (unsigned)size_of(type);
    Value test = demote(active_lanes(g));
    Value call = LLVMIsALoadInst(access)
                     ? ir_masked_call(function, VALUES(address, test, LLVMConstNull(vector)), 0, align)
                     : ir_masked_call(function, VALUES(vector_of(g, operand(access, 0)), address, test), 1, align);
    if (type == accessed_type(access)) copy_aliasing(access, call);
    return call;
}

static bool is_word(Value access) { return size_of(accessed_type(access)) >= 4; }

/* The low 32 bits of a number, or of a pointer's distance from the start of its thread memory. */
static Value low_word(const GangBuilder *g, Value value, int depth) {
    Type words = vector_type(g, i32);
    LLVMOpcode opcode = opcode_of(value);
    if (is_pointer(type_of(value))) {
        if (opcode != LLVMGetElementPtr) return LLVMConstNull(words);
        AddressSum sum = sum_of_operands(value);
        Value offset = ir_add(low_word(g, sum.base, depth), splat(g, ir_i32(sum.offset)));
        EACH(term, sum.terms)
            offset = ir_add(offset, ir_mul(low_word(g, term->index, depth), splat(g, ir_i32(term->scale))));
        return offset;
    }
    Shape s = shape_of(g->shapes, value);
    if (type_of(value) != i64) return ir_resize_signed(vector_of(g, value), words);
    if (s.kind == SHAPE_EXACT) return strided_vector(g, ir_resize(scalar_of(g, value), i32), s.stride);
    if (opcode == LLVMZExt || opcode == LLVMSExt)
        return LLVMBuildIntCast2(builder(), vector_of(g, operand(value, 0)), words, opcode == LLVMSExt, "");
    if (!depth || (opcode != LLVMAdd && opcode != LLVMMul)) return ir_resize(vector_of(g, value), words);
    return ir_binary(opcode, low_word(g, operand(value, 0), depth - 1), low_word(g, operand(value, 1), depth - 1));
}

/* Thread memory is small, so 32-bit offsets reach all of it, and one register holds twice as many. */
static Value lane_addresses(const GangBuilder *g, Value address) {
    enum { DEEPEST = 6 };
    Value base = sum_of_address(address).base;
    if (!is_thread_memory(address) || (LLVMIsAAllocaInst(base) && object_size(base) > INT32_MAX / g->lanes))
        return vector_of(g, address);
    return ir_offset(scalar_of(g, base), low_word(g, address, DEEPEST));
}

/* The aligned word around a byte or a short lies in the same page. */
static Value gather_from_words(GangBuilder *g, Value load) {
    Value addresses = lane_addresses(g, address_of(load));
    Value within = ir_and(ir_cast(LLVMPtrToInt, addresses, vector_type(g, i64)), splat(g, ir_i64(3)));
    Value words =
        call_masked(g, "llvm.masked.gather", load, i32, ir_offset(addresses, LLVMBuildNeg(builder(), within, "")));
    Value shift = ir_mul(ir_resize(within, type_of(words)), splat(g, ir_i32(8)));
    return ir_resize(ir_binary(LLVMLShr, words, shift), vector_type(g, type_of(load)));
}

static Value gather_or_scatter(GangBuilder *g, Value access) {
    bool loads = LLVMIsALoadInst(access);
    Type type = accessed_type(access);
    if (!g->isa->has_gathers) return run_each_lane(g, access);
    if (loads && (type == i8 || (type == i16 && LLVMGetAlignment(access) > 1))) return gather_from_words(g, access);
    if (!is_word(access) || (!loads && !g->isa->has_mask_registers)) return run_each_lane(g, access);
    return call_masked(g, loads ? "llvm.masked.gather" : "llvm.masked.scatter", access, type,
                       lane_addresses(g, address_of(access)));
}

static Value access_every_lane(GangBuilder *g, Value access) {
    if (is_rematerializable(g->shapes, address_of(access))) prefetch_end_lanes(g, access);
    return run_every_lane(g, access);
}

static Value access_each(GangBuilder *g, Value access, Emission *otherwise) {
    return g->unrolls_lanes ? emit_either(g, access, is_mask_full(g), access_every_lane, otherwise)
                            : otherwise(g, access);
}

static Value load_for_all(GangBuilder *g, Value load) {
    Value copy = ir_clone(load);
    LLVMSetOperand(copy, 0, scalar_of(g, address_of(load)));
    return promote(g, splat(g, copy));
}

/* Loads at fixed offsets beat the processor's gather. */
static Value access_scattered(GangBuilder *g, Value access) {
    Shape address = shape_of(g->shapes, address_of(access));
    if (LLVMIsALoadInst(access) && has_stride(address) && !address.stride)
        return emit_either(g, access, gang_value(g, address_of(access)).holds, load_for_all, gather_or_scatter);
    bool gathers =
        g->isa->has_gathers && LLVMIsALoadInst(access) && !is_rematerializable(g->shapes, address_of(access));
    if (LLVMIsALoadInst(access) && !has_flag(access, RARE)) prefetch_structs(g, access);
    return gathers || has_flag(access, RARE) ? gather_or_scatter(g, access) : access_each(g, access, gather_or_scatter);
}

static Value access_masked(GangBuilder *g, Value access) {
    return call_masked(g, LLVMIsALoadInst(access) ? "llvm.masked.load" : "llvm.masked.store", access,
                       accessed_type(access), scalar_of(g, address_of(access)));
}

static Value access_unmasked(GangBuilder *g, Value access) {
    Value address = scalar_of(g, address_of(access));
    if (!LLVMIsALoadInst(access))
        return store_vectors(g, access, VALUES(vector_of(g, operand(access, 0))), address), NULL;
    Value wide = ir_load(vector_type(g, type_of(access)), address, 1);
    copy_aliasing(access, wide);
    return wide;
}

/* No other thread can see the idle lanes' elements being written back. */
static Value store_blended(GangBuilder *g, Value store) {
    Value address = scalar_of(g, address_of(store)), value = vector_of(g, operand(store, 0));
    if (g->mask.lanes) value = ir_select(demote(g->mask.lanes), value, ir_freeze(ir_load(type_of(value), address, 1)));
    ir_store(value, address, 1);
    return NULL;
}

/* AVX2 masks only words, and on some processors a masked access is slow, and does not train the prefetcher. */
static Value access_contiguous(GangBuilder *g, Value access) {
    Value holds = gang_value(g, address_of(access)).holds;
    if (LLVMIsALoadInst(access) && is_thread_memory(address_of(access)))
        return emit_either(g, access, holds, access_unmasked, gather_or_scatter);
    if (is_interleaved(sum_of_address(address_of(access)).base))
        return emit_either(g, access, holds, store_blended, gather_or_scatter);
    prefetch_ahead(g, access);
    if (g->mask.lanes && g->isa->has_mask_registers && !may_be_nontemporal(g, access))
        return emit_either(g, access, holds, access_masked, gather_or_scatter);
    return emit_either(g, access, both(holds, is_mask_full(g)), access_unmasked,
                       !holds && is_word(access) && g->isa->has_gathers ? access_masked : gather_or_scatter);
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
