/* Loads, stores, atomics and barriers, under Vulkan's memory model. */
#include "gpu/spirv/translator.h"

#include "abi/launch.h"
#include "analysis/address.h"
#include "analysis/fragments.h"

typedef struct {
    SpirvId pointer;
    SpirvId type;   /* as it is in memory */
    SpvScope scope; /* of the cells that can reach it */
    bool is_in_device;
} LocationInMemory;

/* Halves are moved as they are; narrow integers are converted next to the access. */
static SpirvId memory_type(Translator *t, Type type, bool is_in_device) {
    if (bits_of(type) == 8 && is_in_device) need_feature(t, NAM_FEATURE_STORAGE8, SpvCapabilityStorageBuffer8BitAccess);
    if (bits_of(type) == 16 && is_in_device)
        need_feature(t, NAM_FEATURE_STORAGE16, SpvCapabilityStorageBuffer16BitAccess);
    if (type == i8 && !is_in_device) need_feature(t, NAM_FEATURE_INT8, SpvCapabilityInt8);
    if (type == i16 && !is_in_device) need_feature(t, NAM_FEATURE_INT16, SpvCapabilityInt16);
    return type == i8 || type == i16 ? unsigned_type(t, bits_of(type)) : type_id(t, type);
}

/* NVIDIA's driver assumes that the arithmetic in a private array's index never wraps, unless the index is masked. */
static SpirvId bounded_index(Translator *t, Value element, const WordArray *array) {
    SpirvId index = value_id(t, element);
    if (array->is_tile || LLVMIsAConstant(operand(element, 1))) return index;
    uint32_t mask = UINT32_MAX >> __builtin_clz((uint32_t)array->length);
    return EMIT_WORD(t, SpvOpBitwiseAnd, index, word_constant(t, mask));
}

static LocationInMemory locate_element(Translator *t, Value element) {
    size_t number = constant_operand(element, 0);
    const WordArray *array = &t->code->arrays.at[number];
    SpvStorageClass storage = array->is_tile ? SpvStorageClassWorkgroup
                              : array->owner ? SpvStorageClassFunction
                                             : SpvStorageClassPrivate;
    SpirvId type = memory_type(t, array->unit > 8 ? LLVMVectorType(i32, 4) : integer_type(8 * array->unit), false);
    if (!t->arrays[number]) {
        SpirvId length = array->is_per_subgroup ? subgroup_count(t)
                         : array->is_per_cell   ? room_for_locals(t, (uint32_t)array->length)
                                                : word_constant(t, (uint32_t)MIN(array->length, INT32_MAX));
        SpirvId whole = spirv_type(t->out, SpvOpTypeArray, WORDS(type, length));
        SpirvId zeros = array->starts_zeroed ? spirv_constant(t->out, SpvOpConstantNull, whole, NO_WORDS) : 0;
        t->arrays[number] = add_variable(t, storage, whole, zeros);
    }
    /* An opaque index keeps older lavapipe from promoting the array to registers, which write_dummy_exit misses. */
    SpirvId index = bounded_index(t, element, array);
    if (!array->is_tile && !array->is_loop_invariant) index = EMIT_WORD(t, SpvOpIAdd, index, t->opaque_zero);
    SpirvId pointer = emit(t, SpvOpAccessChain, pointer_to(t, storage, type), WORDS(t->arrays[number], index));
    return (LocationInMemory){pointer, type,
                              array->is_tile && !array->is_per_cell ? SpvScopeWorkgroup : SpvScopeInvocation, false};
}

/* Only a member of a block can be marked read only. */
static SpirvId block_around(Translator *t, SpirvId type, bool is_read_only) {
    SpirvId *block = spirv_intern(t->out, SpvOpTypeStruct, WORDS(type, is_read_only));
    if (*block) return *block;
    *block = spirv_new_id(t->out);
    spirv_write(t->out, SECTION_GLOBALS, SpvOpTypeStruct, WORDS(*block, type));
    decorate(t, WORDS(*block, SpvDecorationBlock));
    spirv_write(t->out, SECTION_DECORATIONS, SpvOpMemberDecorate, WORDS(*block, 0, SpvDecorationOffset, 0));
    if (is_read_only)
        spirv_write(t->out, SECTION_DECORATIONS, SpvOpMemberDecorate, WORDS(*block, 0, SpvDecorationNonWritable));
    return *block;
}

/* Lavapipe loads from a uniform address even if no lane is active. So an address that may be invalid gets an offset
 * that does not look uniform. */
static bool is_always_mapped(Value address) {
    AddressSum sum = sum_of_address(address);
    return !sum.terms.count && (is_call_to(sum.base, INTRINSIC_ARGUMENTS) || is_call_to(sum.base, INTRINSIC_HEADER));
}

static LocationInMemory locate(Translator *t, Value access) {
    const SpvStorageClass storage = SpvStorageClassPhysicalStorageBuffer;
    if (is_call_to(address_of(access), INTRINSIC_ELEMENT)) return locate_element(t, address_of(access));
    SpirvId type = memory_type(t, accessed_type(access), true), address = value_id(t, address_of(access));
    if (LLVMIsALoadInst(access) && !is_always_mapped(address_of(access)))
        address = emit(t, SpvOpIAdd, unsigned_type(t, 64), WORDS(address, t->load_offset));
    SpirvId block = block_around(t, type, has_flag(access, NEVER_WRITTEN));
    SpirvId whole = emit(t, SpvOpConvertUToPtr, pointer_to(t, storage, block), WORDS(address));
    SpirvId pointer = emit(t, SpvOpAccessChain, pointer_to(t, storage, type), WORDS(whole, word_constant(t, 0)));
    return (LocationInMemory){pointer, type, SpvScopeQueueFamily, true};
}

/* The words of device memory from an address on, as an array of no fixed length. */
static LocationInMemory locate_words(Translator *t, Value access) {
    const SpvStorageClass storage = SpvStorageClassPhysicalStorageBuffer;
    SpirvId word = unsigned_type(t, 32), zero = word_constant(t, 0), last = t->out->last_id;
    SpirvId array = spirv_type(t->out, SpvOpTypeRuntimeArray, WORDS(word));
    if (array > last) decorate(t, WORDS(array, SpvDecorationArrayStride, sizeof(uint32_t)));
    SpirvId block = block_around(t, array, has_flag(access, NEVER_WRITTEN));
    SpirvId address = emit(t, SpvOpIAdd, unsigned_type(t, 64), WORDS(value_id(t, address_of(access)), t->load_offset));
    SpirvId whole = emit(t, SpvOpConvertUToPtr, pointer_to(t, storage, block), WORDS(address));
    SpirvId pointer = emit(t, SpvOpAccessChain, pointer_to(t, storage, word), WORDS(whole, zero, zero));
    return (LocationInMemory){pointer, word, SpvScopeQueueFamily, true};
}

static bool is_shared_at(Value access, LocationInMemory at) {
    return at.is_in_device ? !has_flag(access, UNSHARED) && !has_flag(access, NEVER_WRITTEN)
                           : at.scope != SpvScopeInvocation;
}

PartMemory locate_part(Translator *t, Value access) {
    Value address = address_of(access);
    bool is_element = is_call_to(address, INTRINSIC_ELEMENT);
    LocationInMemory at = is_element ? locate_element(t, address) : locate_words(t, access);
    uint32_t unit = is_element ? t->code->arrays.at[constant_operand(address, 0)].unit : sizeof(uint32_t);
    int64_t bytes;
    PartMemory found = {.pointer = at.pointer};
    found.stride = integer_constant(operand(access, PART_STRIDE), &bytes)
                       ? word_constant(t, (uint32_t)bytes / unit)
                       : EMIT_WORD(t, SpvOpUDiv, operand_id(t, access, PART_STRIDE), word_constant(t, unit));
    bool is_ordered = is_shared_at(access, at) && t->orders_memory;
    PUSH(found.memory_operands,
         (is_element ? 0 : SpvMemoryAccessAlignedMask) | (is_ordered ? SpvMemoryAccessNonPrivatePointerMask : 0));
    if (!is_element) PUSH(found.memory_operands, t->code->nam.unit_side); /* no row of a part has fewer bytes */
    return found;
}

static void append_memory_operands(Translator *t, WordList *words, Value access, LocationInMemory at) {
    bool is_shared = is_shared_at(access, at);
    bool is_volatile = is_shared && LLVMGetVolatile(access);
    uint32_t mask = at.is_in_device ? SpvMemoryAccessAlignedMask : 0;
    if (is_volatile || (is_shared && t->orders_memory)) mask |= SpvMemoryAccessNonPrivatePointerMask;
    if (is_volatile)
        mask |= SpvMemoryAccessVolatileMask | (LLVMIsALoadInst(access) ? SpvMemoryAccessMakePointerVisibleMask
                                                                       : SpvMemoryAccessMakePointerAvailableMask);
    if (mask) PUSH(*words, mask);
    if (at.is_in_device) PUSH(*words, MIN(LLVMGetAlignment(access), 16));
    if (is_volatile) PUSH(*words, word_constant(t, at.scope));
}

static SpirvId translate_plain(Translator *t, Value access, LocationInMemory at) {
    SpirvId held_as = type_id(t, accessed_type(access));
    WordList words = {0};
    PUSH(words, at.pointer);
    if (LLVMIsAStoreInst(access)) {
        SpirvId value = operand_id(t, access, 0);
        PUSH(words, held_as == at.type ? value : emit(t, SpvOpUConvert, at.type, WORDS(value)));
    }
    append_memory_operands(t, &words, access, at);
    if (LLVMIsAStoreInst(access)) {
        emit_void(t, SpvOpStore, words);
        return 0;
    }
    SpirvId value = emit(t, SpvOpLoad, at.type, words);
    return held_as == at.type ? value : emit(t, SpvOpUConvert, held_as, WORDS(value));
}

/* seq_cst acts as acq_rel. */
static SpirvId semantics(Translator *t, LLVMAtomicOrdering order, bool may_acquire, bool may_release, bool in_device) {
    bool both = order == LLVMAtomicOrderingAcquireRelease || order == LLVMAtomicOrderingSequentiallyConsistent;
    bool acquires = may_acquire && (both || order == LLVMAtomicOrderingAcquire);
    bool releases = may_release && (both || order == LLVMAtomicOrderingRelease);
    if (!acquires && !releases) return word_constant(t, 0);
    uint32_t mask = SpvMemorySemanticsWorkgroupMemoryMask | (in_device ? SpvMemorySemanticsUniformMemoryMask : 0);
    if (acquires) mask |= SpvMemorySemanticsMakeVisibleMask;
    if (releases) mask |= SpvMemorySemanticsMakeAvailableMask;
    mask |= !releases   ? SpvMemorySemanticsAcquireMask
            : !acquires ? SpvMemorySemanticsReleaseMask
                        : SpvMemorySemanticsAcquireReleaseMask;
    return word_constant(t, mask);
}

static SpvOp update_op(Translator *t, Value update) {
    switch (LLVMGetAtomicRMWBinOp(update)) {
    case LLVMAtomicRMWBinOpXchg: return SpvOpAtomicExchange;
    case LLVMAtomicRMWBinOpAdd: return SpvOpAtomicIAdd;
    case LLVMAtomicRMWBinOpSub: return SpvOpAtomicISub;
    case LLVMAtomicRMWBinOpAnd: return SpvOpAtomicAnd;
    case LLVMAtomicRMWBinOpOr: return SpvOpAtomicOr;
    case LLVMAtomicRMWBinOpXor: return SpvOpAtomicXor;
    case LLVMAtomicRMWBinOpMax: return SpvOpAtomicSMax;
    case LLVMAtomicRMWBinOpMin: return SpvOpAtomicSMin;
    case LLVMAtomicRMWBinOpUMax: return SpvOpAtomicUMax;
    case LLVMAtomicRMWBinOpUMin: return SpvOpAtomicUMin;
    case LLVMAtomicRMWBinOpFAdd:
        spirv_extension(t->out, "SPV_EXT_shader_atomic_float_add");
        if (type_of(update) == f32)
            need_feature(t, NAM_FEATURE_ATOMIC_ADD_FLOAT32, SpvCapabilityAtomicFloat32AddEXT);
        else
            need_feature(t, NAM_FEATURE_ATOMIC_ADD_FLOAT64, SpvCapabilityAtomicFloat64AddEXT);
        return SpvOpAtomicFAddEXT;
    default: bug_at(update, "an atomic that SPIR-V lacks");
    }
}

static SpirvId translate_atomic(Translator *t, Value access, LocationInMemory at) {
    if (accessed_type(access) == i64)
        need_feature(t, at.is_in_device ? NAM_FEATURE_ATOMIC64 : NAM_FEATURE_TILE_ATOMIC64, SpvCapabilityInt64Atomics);
    SpirvId scope = word_constant(t, at.scope);
    bool in_device = t->shares_device_memory;
    if (LLVMIsAAtomicCmpXchgInst(access)) {
        LLVMAtomicOrdering on_failure = LLVMGetCmpXchgFailureOrdering(access),
                           order = LLVMGetCmpXchgSuccessOrdering(access);
        /* Vulkan wants success to order at least as much as failure. */
        if (on_failure != LLVMAtomicOrderingMonotonic && order != LLVMAtomicOrderingAcquire)
            order = LLVMAtomicOrderingAcquireRelease;
        SpirvId equal = semantics(t, order, true, true, in_device),
                unequal = semantics(t, on_failure, true, false, in_device);
        SpirvId desired = operand_id(t, access, 2), expected = operand_id(t, access, 1);
        return emit(t, SpvOpAtomicCompareExchange, at.type,
                    WORDS(at.pointer, scope, equal, unequal, desired, expected));
    }
    SpirvId order =
        semantics(t, LLVMGetOrdering(access), !LLVMIsAStoreInst(access), !LLVMIsALoadInst(access), in_device);
    if (LLVMIsALoadInst(access)) return emit(t, SpvOpAtomicLoad, at.type, WORDS(at.pointer, scope, order));
    SpirvId value = operand_id(t, access, 1 - address_index(access));
    if (!LLVMIsAStoreInst(access))
        return emit(t, update_op(t, access), at.type, WORDS(at.pointer, scope, order, value));
    emit_void(t, SpvOpAtomicStore, WORDS(at.pointer, scope, order, value));
    return 0;
}

static SpirvId translate_at(Translator *t, Value access, LocationInMemory at) {
    return (is_atomic_access(access) ? translate_atomic : translate_plain)(t, access, at);
}

/* Older lavapipe takes any ordering at the tile's scope for a nam_sync, and then miscounts the real ones. So it gets a
 * wider scope, in a branch that every driver folds away. */
static SpirvId translate_ordered_in_tile(Translator *t, Value access, LocationInMemory at) {
    SpirvId labels[] = {spirv_new_id(t->out), spirv_new_id(t->out)}, merge = spirv_new_id(t->out), results[2];
    SpirvId is_old = emit_has_trait(t, NAM_TRAIT_OLD_LAVAPIPE);
    emit_void(t, SpvOpSelectionMerge, WORDS(merge, SpvSelectionControlMaskNone));
    emit_void(t, SpvOpBranchConditional, WORDS(is_old, labels[1], labels[0]));
    for (int i = 0; i < 2; i++) {
        emit_void(t, SpvOpLabel, WORDS(labels[i]));
        at.scope = i ? SpvScopeQueueFamily : SpvScopeWorkgroup;
        results[i] = translate_at(t, access, at);
        emit_void(t, SpvOpBranch, WORDS(merge));
    }
    emit_void(t, SpvOpLabel, WORDS(merge));
    if (LLVMIsAStoreInst(access)) return 0;
    return emit(t, SpvOpPhi, type_id(t, result_type(access)), WORDS(results[0], labels[0], results[1], labels[1]));
}

SpirvId translate_access(Translator *t, Value access) {
    LocationInMemory at = locate(t, access);
    bool orders = is_atomic_access(access) ? !is_relaxed(access) : LLVMGetVolatile(access);
    return (orders && at.scope == SpvScopeWorkgroup ? translate_ordered_in_tile : translate_at)(t, access, at);
}

/* Lavapipe counts every control barrier as one of the whole tile. Its lanes run in lockstep, and need none. */
static void translate_subgroup_barrier(Translator *t) {
    SpirvId scope = word_constant(t, SpvScopeSubgroup);
    SpirvId order = semantics(t, LLVMAtomicOrderingAcquireRelease, true, true, false);
    SpirvId waits = spirv_new_id(t->out), only_orders = spirv_new_id(t->out), merge = spirv_new_id(t->out);
    SpirvId is_lavapipe = emit_has_trait(t, NAM_TRAIT_LAVAPIPE);
    emit_void(t, SpvOpSelectionMerge, WORDS(merge, SpvSelectionControlMaskNone));
    emit_void(t, SpvOpBranchConditional, WORDS(is_lavapipe, only_orders, waits));
    emit_void(t, SpvOpLabel, WORDS(waits));
    emit_void(t, SpvOpControlBarrier, WORDS(scope, scope, order));
    emit_void(t, SpvOpBranch, WORDS(merge));
    emit_void(t, SpvOpLabel, WORDS(only_orders));
    emit_void(t, SpvOpMemoryBarrier, WORDS(scope, order));
    emit_void(t, SpvOpBranch, WORDS(merge));
    emit_void(t, SpvOpLabel, WORDS(merge));
}

void translate_barrier(Translator *t, Value barrier) {
    if (!is_call_to(barrier, INTRINSIC_SYNC)) return translate_subgroup_barrier(t);
    bool in_device = t->shares_device_memory && !has_flag(barrier, TILE_ONLY);
    SpirvId scope = word_constant(t, SpvScopeWorkgroup);
    SpirvId order = semantics(t, LLVMAtomicOrderingAcquireRelease, true, true, in_device);
    emit_void(t, SpvOpControlBarrier, WORDS(scope, scope, order));
}

void translate_fence(Translator *t, Value fence) {
    if (LLVMIsAtomicSingleThread(fence)) return;
    SpirvId scope = word_constant(t, SpvScopeQueueFamily);
    emit_void(t, SpvOpMemoryBarrier, WORDS(scope, semantics(t, LLVMGetOrdering(fence), true, true, true)));
}
