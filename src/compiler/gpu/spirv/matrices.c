/* The parts of fragments, as the cooperative matrices of SPV_KHR_cooperative_matrix. */
#include "gpu/spirv/translator.h"

#include "abi/matrix_units.h"
#include "analysis/fragments.h"
#include "gpu/spirv/module.h"

#include <nam/matrix.h>

/* That extension and SPV_KHR_bfloat16 are newer than some distributions' headers. */
#define OP_TYPE_MATRIX ((SpvOp)4456)
#define OP_MATRIX_LOAD ((SpvOp)4457)
#define OP_MATRIX_STORE ((SpvOp)4458)
#define OP_MATRIX_MULTIPLY_ADD ((SpvOp)4459)
#define OP_MATRIX_LENGTH ((SpvOp)4460)
#define CAPABILITY_BFLOAT16 ((SpvCapability)5116)
#define CAPABILITY_BFLOAT16_MATRICES ((SpvCapability)5118)

enum { ENCODING_BFLOAT16 = 0, ALL_COMPONENTS_SIGNED = 0xF };

static void need_units(Translator *t, uint32_t feature) {
    spirv_extension(t->out, "SPV_KHR_cooperative_matrix");
    need_feature(t, nam_feature_at_side(feature, t->code->nam.unit_side), CAPABILITY_MATRICES);
}

/* A device has sums of a type only if it has some factors for them. */
static SpirvId component_type(Translator *t, uint32_t kind) {
    switch (NAM_TYPE_IN_(kind)) {
    case NAM_HALF_: need_units(t, NAM_FEATURE_HALF_UNITS_16); return type_id(t, f16);
    case NAM_BF16_:
        need_units(t, NAM_FEATURE_BF16_UNITS_16);
        spirv_extension(t->out, "SPV_KHR_bfloat16");
        spirv_capability(t->out, CAPABILITY_BFLOAT16);
        spirv_capability(t->out, CAPABILITY_BFLOAT16_MATRICES);
        return spirv_type(t->out, SpvOpTypeFloat, WORDS(16, ENCODING_BFLOAT16));
    case NAM_INT8_:
        need_units(t, NAM_FEATURE_INT8_UNITS_16);
        need_feature(t, NAM_FEATURE_INT8, SpvCapabilityInt8);
        return spirv_type(t->out, SpvOpTypeInt, WORDS(8, 1));
    case NAM_INT32_: need_units(t, NAM_FEATURE_INT8_UNITS_16); return spirv_type(t->out, SpvOpTypeInt, WORDS(32, 1));
    default: need_units(t, NAM_FEATURE_HALF_UNITS_16); return type_id(t, f32);
    }
}

SpirvId part_type(Translator *t, uint32_t kind) {
    uint32_t side = t->code->nam.unit_side;
    SpirvId component = component_type(t, kind), scope = word_constant(t, SpvScopeSubgroup);
    SpirvId rows = word_constant(t, nam_extent_(kind, 0, side)), columns = word_constant(t, nam_extent_(kind, 1, side));
    SpirvId use = word_constant(t, NAM_ROLE_IN_(kind) / NAM_AS_B_);
    return spirv_type(t->out, OP_TYPE_MATRIX, WORDS(component, scope, rows, columns, use));
}

/* A component of 16 bits is cast as the first of a pair, which needs no 16-bit integers. */
static SpirvId component_from_bits(Translator *t, uint32_t kind, SpirvId bits) {
    SpirvId type = component_type(t, kind);
    uint32_t size = nam_scalar_size_(kind);
    if (size != 2) return emit(t, size == 1 ? SpvOpSConvert : SpvOpBitcast, type, WORDS(bits));
    SpirvId pair = emit(t, SpvOpBitcast, spirv_type(t->out, SpvOpTypeVector, WORDS(type, 2)), WORDS(bits));
    return emit(t, SpvOpCompositeExtract, type, WORDS(pair, 0));
}

/* The bits above the component's own are unspecified. */
static SpirvId bits_of_component(Translator *t, uint32_t kind, SpirvId component) {
    uint32_t size = nam_scalar_size_(kind);
    if (size != 2) return EMIT_WORD(t, size == 1 ? SpvOpSConvert : SpvOpBitcast, component);
    SpirvId pair = spirv_type(t->out, SpvOpTypeVector, WORDS(component_type(t, kind), 2));
    return EMIT_WORD(t, SpvOpBitcast, emit(t, SpvOpCompositeConstruct, pair, WORDS(component, component)));
}

static SpirvId fill(Translator *t, uint32_t kind, SpirvId bits) {
    SpirvId component = component_from_bits(t, kind, bits);
    return emit(t, SpvOpCompositeConstruct, part_type(t, kind), WORDS(component));
}

SpirvId part_id(Translator *t, Value part, uint32_t kind) {
    return LLVMIsAConstant(part) ? fill(t, kind, word_constant(t, 0)) : value_id(t, part);
}

static SpirvId part_operand(Translator *t, Value call, unsigned index) {
    return part_id(t, operand(call, index), kind_of_operand(call, index));
}

static SpirvId translate_part_access(Translator *t, Value call) {
    PartMemory at = locate_part(t, call);
    bool stores = is_call_to(call, INTRINSIC_PART_STORE);
    WordList words = {0};
    PUSH(words, at.pointer);
    if (stores) PUSH(words, part_operand(t, call, PART_STORED));
    PUSH(words, operand_id(t, call, PART_IS_TRANSPOSED)); /* 0 is RowMajorKHR, and 1 ColumnMajorKHR */
    PUSH(words, at.stride);
    spirv_append_words(&words, at.memory_operands);
    if (!stores) return emit(t, OP_MATRIX_LOAD, part_type(t, kind_of_result(call)), words);
    emit_void(t, OP_MATRIX_STORE, words);
    return 0;
}

static SpirvId translate_product(Translator *t, Value call) {
    WordList words = {0};
    for (unsigned i = 0; i < 3; i++) PUSH(words, part_operand(t, call, i));
    if (kind_named_by(call) == NAM_INT8_) PUSH(words, ALL_COMPONENTS_SIGNED);
    return emit(t, OP_MATRIX_MULTIPLY_ADD, part_type(t, kind_of_result(call)), words);
}

/* Only a variable can be indexed by a number that is no literal. */
static SpirvId translate_component(Translator *t, Value call) {
    uint32_t kind = kind_named_by(call);
    SpirvId type = component_type(t, kind), variable = add_variable(t, SpvStorageClassFunction, part_type(t, kind), 0);
    emit_void(t, SpvOpStore, WORDS(variable, part_operand(t, call, 0)));
    SpirvId index = operand_id(t, call, 1);
    SpirvId pointer = emit(t, SpvOpAccessChain, pointer_to(t, SpvStorageClassFunction, type), WORDS(variable, index));
    if (is_call_to(call, INTRINSIC_PART_GET))
        return bits_of_component(t, kind, emit(t, SpvOpLoad, type, WORDS(pointer)));
    emit_void(t, SpvOpStore, WORDS(pointer, component_from_bits(t, kind, operand_id(t, call, 2))));
    return emit(t, SpvOpLoad, part_type(t, kind), WORDS(variable));
}

SpirvId translate_part_operation(Translator *t, Value call) {
    need_feature(t, NAM_FEATURE_SUBGROUPS, SpvCapabilityGroupNonUniform);
    switch (intrinsic_of(call)) {
    case INTRINSIC_PART_LOAD:
    case INTRINSIC_PART_STORE: return translate_part_access(t, call);
    case INTRINSIC_PART_FILL: return fill(t, kind_named_by(call), operand_id(t, call, 0));
    case INTRINSIC_PART_PRODUCT: return translate_product(t, call);
    case INTRINSIC_PART_LENGTH: return EMIT_WORD(t, OP_MATRIX_LENGTH, part_type(t, kind_named_by(call)));
    default: return translate_component(t, call);
    }
}
