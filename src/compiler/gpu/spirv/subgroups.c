/* Subgroup operations. Vulkan does not say which invocations form a subgroup, so a nam that uses them runs in a
 * workgroup of one row, and a cell's index in its tile is made from its subgroup and its lane. That needs full
 * subgroups, which Vulkan promises only where the row is a multiple of their size. Otherwise the index is the
 * invocation's own, and the nam checks that the lanes follow it. */
#include "gpu/spirv/translator.h"

#include "abi/launch.h"

static void need_subgroups(Translator *t, SpvCapability capability) {
    need_feature(t, NAM_FEATURE_SUBGROUPS, SpvCapabilityGroupNonUniform);
    spirv_capability(t->out, capability);
}

static SpirvId subgroup_size(Translator *t) {
    SpirvId traits = spec_constant(t, NAM_SPEC_TRAITS);
    SpirvId shifted = EMIT_WORD(t, SpvOpShiftRightLogical, traits, word_constant(t, NAM_SUBGROUP_SHIFT));
    return EMIT_WORD(t, SpvOpShiftLeftLogical, word_constant(t, 1), shifted);
}

static SpirvId scalar_built_in(Translator *t, SpvBuiltIn which) {
    SpirvId word = unsigned_type(t, 32), variable = built_in_variable(t, which, word);
    use_global(t, variable);
    return emit(t, SpvOpLoad, word, WORDS(variable));
}

SpirvId cell_id_from_lane(Translator *t, uint32_t axis) {
    need_subgroups(t, SpvCapabilityGroupNonUniform);
    SpirvId first = EMIT_WORD(t, SpvOpIMul, scalar_built_in(t, SpvBuiltInSubgroupId), subgroup_size(t));
    SpirvId index = EMIT_WORD(t, SpvOpIAdd, first, scalar_built_in(t, SpvBuiltInSubgroupLocalInvocationId));
    SpirvId lanes = EMIT_WORD(t, SpvOpISub, subgroup_size(t), word_constant(t, 1));
    SpirvId odd_cells = EMIT_WORD(t, SpvOpBitwiseAnd, workgroup_size(t, 0), lanes);
    SpirvId is_full = emit(t, SpvOpIEqual, type_id(t, i1), WORDS(odd_cells, word_constant(t, 0)));
    index = emit(t, SpvOpSelect, unsigned_type(t, 32),
                 WORDS(is_full, index, scalar_built_in(t, SpvBuiltInLocalInvocationIndex)));
    for (uint32_t lower = 0; lower < axis; lower++)
        index = EMIT_WORD(t, SpvOpUDiv, index, spec_constant(t, NAM_SPEC_TILE_X + lower));
    return EMIT_WORD(t, SpvOpUMod, index, spec_constant(t, NAM_SPEC_TILE_X + axis));
}

static SpirvId specialized(Translator *t, SpvOp op, SpirvId a, SpirvId b) {
    return spirv_constant(t->out, SpvOpSpecConstantOp, unsigned_type(t, 32), WORDS(op, a, b));
}

static SpirvId tile_cells(Translator *t) {
    SpirvId layer = specialized(t, SpvOpIMul, spec_constant(t, NAM_SPEC_TILE_X), spec_constant(t, NAM_SPEC_TILE_Y));
    return specialized(t, SpvOpIMul, layer, spec_constant(t, NAM_SPEC_TILE_Z));
}

/* An array cannot be empty. */
SpirvId room_for_locals(Translator *t, uint32_t per_cell) {
    SpirvId one = word_constant(t, 1), trait = word_constant(t, NAM_TRAIT_LOCALS_IN_TILE);
    SpirvId bit =
        specialized(t, SpvOpUDiv, specialized(t, SpvOpBitwiseAnd, spec_constant(t, NAM_SPEC_TRAITS), trait), trait);
    SpirvId last = specialized(t, SpvOpISub, specialized(t, SpvOpIMul, tile_cells(t), word_constant(t, per_cell)), one);
    return specialized(t, SpvOpIAdd, specialized(t, SpvOpIMul, last, bit), one);
}

SpirvId workgroup_size(Translator *t, uint32_t axis) {
    if (!t->uses_subgroups) return spec_constant(t, NAM_SPEC_TILE_X + axis);
    return axis ? word_constant(t, 1) : tile_cells(t);
}

SpirvId subgroup_count(Translator *t) {
    SpirvId one = word_constant(t, 1), last = specialized(t, SpvOpISub, workgroup_size(t, 0), one);
    SpirvId shift =
        specialized(t, SpvOpShiftRightLogical, spec_constant(t, NAM_SPEC_TRAITS), word_constant(t, NAM_SUBGROUP_SHIFT));
    return specialized(t, SpvOpIAdd, specialized(t, SpvOpShiftRightLogical, last, shift), one);
}

/* LLVM makes `(x & 8) != 0` into `x >> 3 & 1`, which costs a GPU a shift. */
static SpirvId is_set(Translator *t, Value flag) {
    SpirvId bits = value_id(t, flag);
    int64_t mask, place;
    bool picks_bit = opcode_of(flag) == LLVMAnd && integer_constant(operand(flag, 1), &mask) && mask == 1 &&
                     opcode_of(operand(flag, 0)) == LLVMLShr && integer_constant(operand(operand(flag, 0), 1), &place);
    Value whole = picks_bit ? operand(operand(flag, 0), 0) : NULL;
    if (whole && map_get(&t->ids, whole).number && (uint64_t)place < 32)
        bits = EMIT_WORD(t, SpvOpBitwiseAnd, value_id(t, whole), word_constant(t, 1u << place));
    return emit(t, SpvOpINotEqual, type_id(t, i1), WORDS(bits, word_constant(t, 0)));
}

SpirvId translate_subgroup(Translator *t, Value call) {
    if (is_call_to(call, INTRINSIC_SUBGROUP_SIZE)) return subgroup_size(t);
    if (!is_subgroup_operation(call)) return 0;
    SpirvId word = unsigned_type(t, 32), scope = word_constant(t, SpvScopeSubgroup), value = operand_id(t, call, 0);
    if (!is_call_to(call, INTRINSIC_BALLOT)) {
        SpvOp op = is_call_to(call, INTRINSIC_SHUFFLE) ? SpvOpGroupNonUniformShuffle : SpvOpGroupNonUniformShuffleXor;
        need_subgroups(t, SpvCapabilityGroupNonUniformShuffle);
        return emit(t, op, word, WORDS(scope, value, operand_id(t, call, 1)));
    }
    need_subgroups(t, SpvCapabilityGroupNonUniformBallot);
    SpirvId holds = is_set(t, operand(call, 0));
    SpirvId words = emit(t, SpvOpGroupNonUniformBallot, type_id(t, LLVMVectorType(i32, 4)), WORDS(scope, holds));
    return emit(t, SpvOpVectorExtractDynamic, word, WORDS(words, operand_id(t, call, 1)));
}
