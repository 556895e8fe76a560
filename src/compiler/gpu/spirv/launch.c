/* What a cell knows of its dispatch: built-in variables, the push constants and the specialisation constants. */
#include "gpu/spirv/translator.h"

#include "abi/launch.h"
#include "ir/build.h"

SpirvId spec_constant(Translator *t, uint32_t number) {
    SpirvId type = unsigned_type(t, 32), *id = spirv_intern(t->out, SpvOpSpecConstant, WORDS(number));
    if (*id) return *id;
    *id = spirv_new_id(t->out);
    spirv_write(t->out, SECTION_GLOBALS, SpvOpSpecConstant, WORDS(type, *id, number < NAM_SPEC_TRAITS));
    decorate(t, WORDS(*id, SpvDecorationSpecId, number));
    return *id;
}

static SpirvId declare_push_constants(Translator *t) {
    static const uint32_t offsets[] = {offsetof(nam_push_constants, arguments), offsetof(nam_push_constants, size[0]),
                                       offsetof(nam_push_constants, size[1]),   offsetof(nam_push_constants, size[2]),
                                       offsetof(nam_push_constants, padding),   offsetof(nam_push_constants, stack)};
    SpirvId word = unsigned_type(t, 32), address = unsigned_type(t, 64);
    WordList members = {0};
    spirv_append_words(&members, WORDS(address, word, word, word, word, address));
    while (members.count < NAM_PUSH_COUNT) PUSH(members, word);
    SpirvId block = spirv_type(t->out, SpvOpTypeStruct, members);
    decorate(t, WORDS(block, SpvDecorationBlock));
    for (uint32_t i = 0; i < NAM_PUSH_COUNT; i++) {
        uint32_t offset =
            i < NAM_PUSH_WORDS ? offsets[i] : (uint32_t)offsetof(nam_push_constants, words) + 4 * (i - NAM_PUSH_WORDS);
        spirv_write(t->out, SECTION_DECORATIONS, SpvOpMemberDecorate, WORDS(block, i, SpvDecorationOffset, offset));
    }
    return add_variable(t, SpvStorageClassPushConstant, block, 0);
}

static SpirvId load_member(Translator *t, SpirvId variable, SpvStorageClass storage, uint32_t member, SpirvId type) {
    use_global(t, variable);
    SpirvId pointer =
        emit(t, SpvOpAccessChain, pointer_to(t, storage, type), WORDS(variable, word_constant(t, member)));
    return emit(t, SpvOpLoad, type, WORDS(pointer));
}

static SpirvId push_constant(Translator *t, uint32_t member) {
    SpirvId *variable = spirv_intern(t->out, SpvOpVariable, NO_WORDS);
    if (!*variable) *variable = declare_push_constants(t);
    SpirvId type = unsigned_type(t, member == NAM_PUSH_ARGUMENTS || member == NAM_PUSH_STACK ? 64 : 32);
    SpirvId pushed = load_member(t, *variable, SpvStorageClassPushConstant, member, type);
    if (!(t->code->fixable >> member & 1)) return pushed;
    SpirvId bit = EMIT_WORD(t, SpvOpBitwiseAnd, spec_constant(t, NAM_SPEC_COUNT), word_constant(t, 1u << member));
    SpirvId is_fixed = emit(t, SpvOpINotEqual, type_id(t, i1), WORDS(bit, word_constant(t, 0)));
    return EMIT_WORD(t, SpvOpSelect, is_fixed, spec_constant(t, NAM_SPEC_COUNT + 1 + member), pushed);
}

static SpirvId pushed_pair(Translator *t, uint32_t member) {
    SpirvId low = push_constant(t, member), high = push_constant(t, member + 1);
    SpirvId pair = emit(t, SpvOpCompositeConstruct, type_id(t, LLVMVectorType(i32, 2)), WORDS(low, high));
    return emit(t, SpvOpBitcast, unsigned_type(t, 64), WORDS(pair));
}

SpirvId built_in_variable(Translator *t, SpvBuiltIn which, SpirvId type) {
    SpirvId *variable = spirv_intern(t->out, SpvOpVariable, WORDS(which));
    if (!*variable) {
        *variable = add_variable(t, SpvStorageClassInput, type, 0);
        decorate(t, WORDS(*variable, SpvDecorationBuiltIn, which));
    }
    return *variable;
}

static SpirvId built_in(Translator *t, SpvBuiltIn which, uint32_t axis) {
    SpirvId variable = built_in_variable(t, which, type_id(t, LLVMVectorType(i32, 3)));
    return load_member(t, variable, SpvStorageClassInput, axis, unsigned_type(t, 32));
}

SpirvId emit_has_trait(Translator *t, uint32_t trait) {
    SpirvId traits = spec_constant(t, NAM_SPEC_TRAITS);
    SpirvId bit = EMIT_WORD(t, SpvOpBitwiseAnd, traits, word_constant(t, trait));
    return emit(t, SpvOpINotEqual, type_id(t, i1), WORDS(bit, word_constant(t, 0)));
}

SpirvId emit_opaque_zero(Translator *t) { return push_constant(t, NAM_PUSH_PADDING); }

SpirvId emit_hidden_zero(Translator *t, uint32_t trait) {
    SpirvId word = unsigned_type(t, 32), zero = word_constant(t, 0), is_needed = emit_has_trait(t, trait);
    SpirvId lane = built_in(t, SpvBuiltInLocalInvocationId, 0);
    SpirvId hidden = EMIT_WORD(t, SpvOpBitwiseAnd, lane, emit_opaque_zero(t));
    return emit(t, SpvOpSelect, word, WORDS(is_needed, hidden, zero));
}

/* (id ^ ~0) + count is count - 1 - id. */
static SpirvId group_id(Translator *t, uint32_t axis) {
    static const uint32_t flat_after[] = {NAM_TRAIT_FLAT_Y | NAM_TRAIT_FLAT_Z, NAM_TRAIT_FLAT_Z, 0};
    static const uint32_t flat[] = {0, NAM_TRAIT_FLAT_Y, NAM_TRAIT_FLAT_Z};
    SpirvId traits = EMIT_WORD(t, SpvOpBitwiseAnd, spec_constant(t, NAM_SPEC_TRAITS),
                               word_constant(t, flat[axis] | flat_after[axis]));
    SpirvId is_last = emit(t, SpvOpIEqual, type_id(t, i1), WORDS(traits, word_constant(t, flat_after[axis])));
    SpirvId mask = EMIT_WORD(t, SpvOpSelect, is_last, push_constant(t, NAM_PUSH_REVERSAL), word_constant(t, 0));
    SpirvId flipped = EMIT_WORD(t, SpvOpBitwiseXor, built_in(t, SpvBuiltInWorkgroupId, axis), mask);
    return EMIT_WORD(t, SpvOpIAdd, flipped,
                     EMIT_WORD(t, SpvOpBitwiseAnd, built_in(t, SpvBuiltInNumWorkgroups, axis), mask));
}

static uint32_t axis_of(Value call) { return (uint32_t)constant_operand(call, 0); }

SpirvId translate_launch_value(Translator *t, Value call) {
    switch (intrinsic_of(call)) {
    case INTRINSIC_CELL_ID:
        return t->uses_subgroups ? cell_id_from_lane(t, axis_of(call))
                                 : built_in(t, SpvBuiltInLocalInvocationId, axis_of(call));
    case INTRINSIC_GROUP_ID: return group_id(t, axis_of(call));
    case INTRINSIC_GROUP_COUNT: return built_in(t, SpvBuiltInNumWorkgroups, axis_of(call));
    case INTRINSIC_TILE_SIZE: return spec_constant(t, NAM_SPEC_TILE_X + axis_of(call));
    case INTRINSIC_TRAITS: return spec_constant(t, NAM_SPEC_TRAITS);
    case INTRINSIC_OPAQUE_ZERO: return emit_opaque_zero(t);
    case INTRINSIC_DOMAIN_SIZE: return push_constant(t, NAM_PUSH_SIZE_X + axis_of(call));
    case INTRINSIC_PUSHED_WORD: return push_constant(t, NAM_PUSH_WORDS + (uint32_t)constant_operand(call, 0));
    case INTRINSIC_PUSHED_PAIR: return pushed_pair(t, NAM_PUSH_WORDS + (uint32_t)constant_operand(call, 0));
    case INTRINSIC_STACK_BUFFER: return push_constant(t, NAM_PUSH_STACK);
    case INTRINSIC_ARGUMENTS: return push_constant(t, NAM_PUSH_ARGUMENTS);
    case INTRINSIC_HEADER: {
        SpirvId arguments = push_constant(t, NAM_PUSH_ARGUMENTS);
        return emit(t, SpvOpISub, unsigned_type(t, 64), WORDS(arguments, value_id(t, ir_i64(sizeof(nam_header)))));
    }
    default: return 0;
    }
}
