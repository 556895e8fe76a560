/* SPIR-V's types, constants and variables for LLVM's. */
#include "gpu/spirv/translator.h"

#include "ir/constants.h"

void need_feature(Translator *t, uint32_t feature, SpvCapability capability) {
    t->features |= feature;
    spirv_capability(t->out, capability);
}

SpirvId unsigned_type(Translator *t, unsigned bits) { return spirv_type(t->out, SpvOpTypeInt, WORDS(bits, 0)); }

SpirvId pointer_to(Translator *t, SpvStorageClass storage, SpirvId type) {
    return spirv_type(t->out, SpvOpTypePointer, WORDS(storage, type));
}

SpirvId type_id(Translator *t, Type type) {
    if (type == i32 || type == i16 || type == i8) return unsigned_type(t, 32);
    if (type == i64 || is_pointer(type)) return unsigned_type(t, 64);
    if (type == i1) return spirv_type(t->out, SpvOpTypeBool, NO_WORDS);
    if (type == void_type) return spirv_type(t->out, SpvOpTypeVoid, NO_WORDS);
    if (type == f16) need_feature(t, NAM_FEATURE_FLOAT16, SpvCapabilityFloat16);
    if (type == f64) need_feature(t, NAM_FEATURE_FLOAT64, SpvCapabilityFloat64);
    if (is_float(type)) return spirv_type(t->out, SpvOpTypeFloat, WORDS(bits_of(type)));
    if (!is_vector(type) || lane_count(type) > 4) bug("the type %s reached the emitter", LLVMPrintTypeToString(type));
    return spirv_type(t->out, SpvOpTypeVector, WORDS(type_id(t, lane_type(type)), lane_count(type)));
}

SpirvId result_type_id(Translator *t, Value value) {
    uint32_t kind = (uint32_t)map_get(&t->parts, value).number;
    return kind ? part_type(t, kind) : type_id(t, result_type(value));
}

SpirvId word_constant(Translator *t, uint32_t number) {
    return spirv_constant(t->out, SpvOpConstant, unsigned_type(t, 32), WORDS(number));
}

static SpirvId number_constant(Translator *t, Type type, uint64_t bits) {
    uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return spirv_constant(t->out, SpvOpConstant, type_id(t, type), (WordList){words, bits_of(type) > 32 ? 2 : 1, 0});
}

/* Older lavapipe folds x + 0 and x * 0 whatever the module asks for, so it must never know a float's value. Other
 * drivers fold the choice away. */
SpirvId hide_float(Translator *t, SpirvId value, Type type) {
    SpirvId not_a_number = number_constant(t, type, UINT64_MAX >> (65 - bits_of(type)));
    return emit(t, SpvOpSelect, type_id(t, type), WORDS(t->opaque_false, not_a_number, value));
}

/* Undefined values are zero: drivers assume more of OpUndef than LLVM's `freeze` allows. */
static SpirvId constant_id(Translator *t, Value constant) {
    Type type = type_of(constant);
    if (opcode_of(constant) == LLVMIntToPtr && LLVMIsAConstantInt(operand(constant, 0)))
        constant = LLVMConstInt(i64, LLVMConstIntGetZExtValue(operand(constant, 0)), false);
    if (LLVMIsAConstantExpr(constant)) return translate_instruction(t, constant);
    if (LLVMIsAGlobalValue(constant)) bug_at(constant, "a global reached the emitter");
    if (is_vector(type)) {
        WordList lanes = {0};
        for (unsigned i = 0; i < lane_count(type); i++)
            PUSH(lanes, constant_id(t, LLVMGetAggregateElement(constant, i)));
        return emit(t, SpvOpCompositeConstruct, type_id(t, type), lanes);
    }
    uint64_t bits = constant_bits(constant);
    if (type == i1)
        return spirv_constant(t->out, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type_id(t, type), NO_WORDS);
    SpirvId number = number_constant(t, type, bits);
    return is_float(type) ? hide_float(t, number, type) : number;
}

SpirvId value_id(Translator *t, Value value) {
    if (LLVMIsAConstant(value)) return constant_id(t, value);
    SpirvId id = (SpirvId)map_get(&t->ids, value).number;
    if (id) return id;
    SpirvId variable = (SpirvId)map_get(&t->variables, value).number;
    if (!variable) bug_at(value, "a value is used out of scope");
    return emit(t, SpvOpLoad, result_type_id(t, value), WORDS(variable));
}

SpirvId operand_id(Translator *t, Value user, unsigned index) { return value_id(t, operand(user, index)); }

SpirvId add_variable(Translator *t, SpvStorageClass storage, SpirvId type, SpirvId initial) {
    bool is_local = storage == SpvStorageClassFunction;
    SpirvId pointer = pointer_to(t, storage, type), variable = spirv_new_id(t->out);
    uint32_t words[] = {pointer, variable, storage, initial};
    spirv_write(t->out, is_local ? SECTION_FUNCTIONS : SECTION_GLOBALS, SpvOpVariable,
                (WordList){words, initial ? 4 : 3, 0});
    if (!is_local) PUSH(t->interface, variable);
    return variable;
}

void use_global(Translator *t, SpirvId variable) {
    EACH(used, t->interface)
        if (*used == variable) return;
    PUSH(t->interface, variable);
}
