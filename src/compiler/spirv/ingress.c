/* What a cell knows of its dispatch: built-in variables, the push constants and the specialisation constants. */
#include "spirv/translator.h"

#include "abi/ingress.h"
#include "ir/build.h"

enum { PUSH_ARENA, PUSH_SIZE_X, PUSH_SIZE_Y, PUSH_SIZE_Z, PUSH_PADDING, PUSH_STACK };

spirv_id spec_constant(translator *t, uint32_t number) {
    spirv_id type = unsigned_type(t, 32), *id = spirv_intern(t->out, SpvOpSpecConstant, WORDS(number));
    if (*id) return *id;
    *id = spirv_new_id(t->out);
    spirv_write(t->out, SECTION_GLOBALS, SpvOpSpecConstant, WORDS(type, *id, number == NAM_SPEC_TRAITS ? 0 : 1));
    decorate(t, WORDS(*id, SpvDecorationSpecId, number));
    return *id;
}

static spirv_id declare_push_constants(translator *t) {
    static const uint32_t offsets[] = {offsetof(nam_ingress, arena),   offsetof(nam_ingress, size[0]),
                                       offsetof(nam_ingress, size[1]), offsetof(nam_ingress, size[2]),
                                       offsetof(nam_ingress, padding), offsetof(nam_ingress, stack)};
    spirv_id word = unsigned_type(t, 32), address = unsigned_type(t, 64);
    spirv_id block = spirv_type(t->out, SpvOpTypeStruct, WORDS(address, word, word, word, word, address));
    decorate(t, WORDS(block, SpvDecorationBlock));
    for (uint32_t i = 0; i < COUNT_OF(offsets); i++)
        spirv_write(t->out, SECTION_DECORATIONS, SpvOpMemberDecorate, WORDS(block, i, SpvDecorationOffset, offsets[i]));
    return global_variable(t, SpvStorageClassPushConstant, block);
}

static spirv_id load_member(translator *t, spirv_id variable, SpvStorageClass storage, uint32_t member, spirv_id type) {
    use_global(t, variable);
    spirv_id pointer =
        emit(t, SpvOpAccessChain, pointer_to(t, storage, type), WORDS(variable, word_constant(t, member)));
    return emit(t, SpvOpLoad, type, WORDS(pointer));
}

static spirv_id push_constant(translator *t, uint32_t member) {
    spirv_id *variable = spirv_intern(t->out, SpvOpVariable, NO_WORDS);
    if (!*variable) *variable = declare_push_constants(t);
    spirv_id type = unsigned_type(t, member == PUSH_ARENA || member == PUSH_STACK ? 64 : 32);
    return load_member(t, *variable, SpvStorageClassPushConstant, member, type);
}

spirv_id built_in_variable(translator *t, SpvBuiltIn which, spirv_id type) {
    spirv_id *variable = spirv_intern(t->out, SpvOpVariable, WORDS(which));
    if (!*variable) {
        *variable = global_variable(t, SpvStorageClassInput, type);
        decorate(t, WORDS(*variable, SpvDecorationBuiltIn, which));
    }
    return *variable;
}

static spirv_id built_in(translator *t, SpvBuiltIn which, uint32_t axis) {
    spirv_id variable = built_in_variable(t, which, type_id(t, LLVMVectorType(i32, 3)));
    return load_member(t, variable, SpvStorageClassInput, axis, unsigned_type(t, 32));
}

spirv_id emit_has_trait(translator *t, uint32_t trait) {
    spirv_id traits = spec_constant(t, NAM_SPEC_TRAITS);
    spirv_id bit = emit(t, SpvOpBitwiseAnd, unsigned_type(t, 32), WORDS(traits, word_constant(t, trait)));
    return emit(t, SpvOpINotEqual, type_id(t, i1), WORDS(bit, word_constant(t, 0)));
}

spirv_id emit_hidden_zero(translator *t, uint32_t trait) {
    spirv_id word = unsigned_type(t, 32), zero = word_constant(t, 0), is_needed = emit_has_trait(t, trait);
    spirv_id lane = built_in(t, SpvBuiltInLocalInvocationId, 0);
    spirv_id hidden = emit(t, SpvOpBitwiseAnd, word, WORDS(lane, push_constant(t, PUSH_PADDING)));
    return emit(t, SpvOpSelect, word, WORDS(is_needed, hidden, zero));
}

static uint32_t axis_of(Value call) { return (uint32_t)constant_operand(call, 0); }

spirv_id translate_ingress(translator *t, Value call) {
    const char *name = callee_name(call);
    if (equal(name, "__nam_cell_id") && t->uses_subgroups) return cell_id_from_lane(t, axis_of(call));
    if (equal(name, "__nam_cell_id")) return built_in(t, SpvBuiltInLocalInvocationId, axis_of(call));
    if (equal(name, "__nam_group_id")) return built_in(t, SpvBuiltInWorkgroupId, axis_of(call));
    if (equal(name, "__nam_group_count")) return built_in(t, SpvBuiltInNumWorkgroups, axis_of(call));
    if (equal(name, "__nam_tile_size")) return spec_constant(t, NAM_SPEC_TILE_X + axis_of(call));
    if (equal(name, "__nam_traits")) return spec_constant(t, NAM_SPEC_TRAITS);
    if (equal(name, "__nam_domain_size")) return push_constant(t, PUSH_SIZE_X + axis_of(call));
    if (equal(name, "__nam_stack_buffer")) return push_constant(t, PUSH_STACK);
    if (equal(name, ARENA_ADDRESS)) return push_constant(t, PUSH_ARENA);
    if (!equal(name, "__nam_header")) return 0;
    spirv_id arena = push_constant(t, PUSH_ARENA);
    return emit(t, SpvOpISub, unsigned_type(t, 64), WORDS(arena, value_id(t, ir_i64(sizeof(nam_header)))));
}
