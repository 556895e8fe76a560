/* Subgroup operations. Vulkan does not say which invocations form a subgroup, so a nam that uses them runs in a
 * workgroup of one row, and a cell's index in its tile is made from its subgroup and its lane. */
#include "spirv/translator.h"

#include "abi/ingress.h"

static void need_subgroups(Translator *t, SpvCapability capability) {
    need_feature(t, NAM_FEATURE_SUBGROUPS, SpvCapabilityGroupNonUniform);
    spirv_capability(t->out, capability);
}

static SpirvId subgroup_size(Translator *t) {
    SpirvId word = unsigned_type(t, 32), traits = spec_constant(t, NAM_SPEC_TRAITS);
    SpirvId shifted = emit(t, SpvOpShiftRightLogical, word, WORDS(traits, word_constant(t, NAM_SUBGROUP_SHIFT)));
    return emit(t, SpvOpShiftLeftLogical, word, WORDS(word_constant(t, 1), shifted));
}

static SpirvId scalar_built_in(Translator *t, SpvBuiltIn which) {
    SpirvId word = unsigned_type(t, 32), variable = built_in_variable(t, which, word);
    use_global(t, variable);
    return emit(t, SpvOpLoad, word, WORDS(variable));
}

SpirvId cell_id_from_lane(Translator *t, uint32_t axis) {
    need_subgroups(t, SpvCapabilityGroupNonUniform);
    SpirvId word = unsigned_type(t, 32);
    SpirvId first = emit(t, SpvOpIMul, word, WORDS(scalar_built_in(t, SpvBuiltInSubgroupId), subgroup_size(t)));
    SpirvId index = emit(t, SpvOpIAdd, word, WORDS(first, scalar_built_in(t, SpvBuiltInSubgroupLocalInvocationId)));
    for (uint32_t lower = 0; lower < axis; lower++)
        index = emit(t, SpvOpUDiv, word, WORDS(index, spec_constant(t, NAM_SPEC_TILE_X + lower)));
    return emit(t, SpvOpUMod, word, WORDS(index, spec_constant(t, NAM_SPEC_TILE_X + axis)));
}

SpirvId row_of_cells(Translator *t, uint32_t axis) {
    if (axis) return word_constant(t, 1);
    SpirvId cells = spec_constant(t, NAM_SPEC_TILE_X);
    for (uint32_t id = NAM_SPEC_TILE_Y; id <= NAM_SPEC_TILE_Z; id++)
        cells = spirv_constant(t->out, SpvOpSpecConstantOp, unsigned_type(t, 32),
                               WORDS(SpvOpIMul, cells, spec_constant(t, id)));
    return cells;
}

SpirvId translate_subgroup(Translator *t, Value call) {
    if (is_call_to(call, SUBGROUP_SIZE)) return subgroup_size(t);
    if (!is_subgroup_operation(call)) return 0;
    SpirvId word = unsigned_type(t, 32), scope = word_constant(t, SpvScopeSubgroup), value = operand_id(t, call, 0);
    if (is_call_to(call, SHUFFLE)) {
        need_subgroups(t, SpvCapabilityGroupNonUniformShuffle);
        return emit(t, SpvOpGroupNonUniformShuffle, word, WORDS(scope, value, operand_id(t, call, 1)));
    }
    need_subgroups(t, SpvCapabilityGroupNonUniformBallot);
    SpirvId holds = emit(t, SpvOpINotEqual, type_id(t, i1), WORDS(value, word_constant(t, 0)));
    SpirvId words = emit(t, SpvOpGroupNonUniformBallot, type_id(t, LLVMVectorType(i32, 4)), WORDS(scope, holds));
    return emit(t, SpvOpVectorExtractDynamic, word, WORDS(words, operand_id(t, call, 1)));
}
