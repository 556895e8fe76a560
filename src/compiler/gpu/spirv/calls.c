/* Calls: of the nam's own functions, and of the intrinsics that have an instruction. */
#include "gpu/spirv/translator.h"

#include "analysis/fragments.h"

static WordList argument_ids(Translator *t, Value call, unsigned count) {
    WordList ids = {0};
    for (unsigned i = 0; i < count; i++) PUSH(ids, operand_id(t, call, i));
    return ids;
}

/* FindUMsb and FindILsb give -1 for zero, where LLVM wants 32. */
static SpirvId translate_bit_operation(Translator *t, Value call) {
    SpirvId word = unsigned_type(t, 32);
    if (is_llvm_intrinsic(call, "ctpop")) return emit(t, SpvOpBitCount, word, argument_ids(t, call, 1));
    if (is_llvm_intrinsic(call, "bitreverse")) return emit(t, SpvOpBitReverse, word, argument_ids(t, call, 1));
    if (is_llvm_intrinsic(call, "ctlz")) {
        SpirvId highest = emit_extended(t, GLSLstd450FindUMsb, word, argument_ids(t, call, 1));
        return EMIT_WORD(t, SpvOpISub, word_constant(t, 31), highest);
    }
    if (!is_llvm_intrinsic(call, "cttz")) return 0;
    SpirvId lowest = emit_extended(t, GLSLstd450FindILsb, word, argument_ids(t, call, 1));
    return emit_extended(t, GLSLstd450UMin, word, WORDS(lowest, word_constant(t, 32)));
}

static SpirvId translate_dot(Translator *t, Value call) {
    SpirvId pair = type_id(t, LLVMVectorType(f32, 2)), one = value_id(t, LLVMConstReal(f32, 1));
    WordList ids = argument_ids(t, call, 3);
    SpirvId left = emit(t, SpvOpCompositeConstruct, pair, WORDS(ids.at[2], ids.at[0]));
    SpirvId right = emit(t, SpvOpCompositeConstruct, pair, WORDS(one, ids.at[1]));
    return no_contraction(t, emit(t, SpvOpDot, type_id(t, f32), WORDS(left, right)));
}

static SpirvId translate_byte_dot(Translator *t, Value call) {
    static const SpvOp ops[] = {SpvOpUDot, SpvOpSUDot, SpvOpSDot};
    spirv_capability(t->out, SpvCapabilityDotProduct);
    spirv_capability(t->out, SpvCapabilityDotProductInput4x8BitPacked);
    WordList words = argument_ids(t, call, 2);
    PUSH(words, SpvPackedVectorFormatPackedVectorFormat4x8Bit);
    return emit(t, ops[constant_operand(call, 2)], unsigned_type(t, 32), words);
}

static enum GLSLstd450 math_instruction(Value call) {
    static const enum GLSLstd450 native[INTRINSIC_COUNT] = {
        [INTRINSIC_NATIVE_FMAF] = GLSLstd450Fma,           [INTRINSIC_NATIVE_FMA] = GLSLstd450Fma,
        [INTRINSIC_NATIVE_RSQRTF] = GLSLstd450InverseSqrt, [INTRINSIC_NATIVE_RSQRT] = GLSLstd450InverseSqrt,
        [INTRINSIC_NATIVE_EXP2F] = GLSLstd450Exp2,         [INTRINSIC_NATIVE_LOG2F] = GLSLstd450Log2,
        [INTRINSIC_NATIVE_SINF] = GLSLstd450Sin,           [INTRINSIC_NATIVE_COSF] = GLSLstd450Cos};
    static const struct {
        const char *family;
        enum GLSLstd450 instruction;
    } of_llvm[] = {{"fabs", GLSLstd450FAbs},           {"floor", GLSLstd450Floor},
                   {"ceil", GLSLstd450Ceil},           {"trunc", GLSLstd450Trunc},
                   {"rint", GLSLstd450RoundEven},      {"nearbyint", GLSLstd450RoundEven},
                   {"roundeven", GLSLstd450RoundEven}, {"minnum", GLSLstd450NMin},
                   {"maxnum", GLSLstd450NMax},         {"sqrt", GLSLstd450Sqrt}};
    for (size_t i = 0; i < COUNT_OF(of_llvm); i++)
        if (is_llvm_intrinsic(call, of_llvm[i].family)) return of_llvm[i].instruction;
    return native[intrinsic_of(call)];
}

static SpirvId translate_math(Translator *t, Value call) {
    if (is_call_to(call, INTRINSIC_NATIVE_DOTF)) return translate_dot(t, call);
    if (is_call_to(call, INTRINSIC_BYTE_DOT)) return translate_byte_dot(t, call);
    enum GLSLstd450 instruction = math_instruction(call);
    if (!instruction) return 0;
    WordList arguments = argument_ids(t, call, LLVMGetNumArgOperands(call));
    SpirvId result = emit_extended(t, instruction, type_id(t, type_of(call)), arguments);
    return instruction == GLSLstd450Fma ? no_contraction(t, result) : result;
}

SpirvId translate_call(Translator *t, Value call) {
    Value callee = callee_of(call);
    if (!LLVMIsDeclaration(callee)) {
        WordList words = {0};
        PUSH(words, function_id(t, callee));
        spirv_append_words(&words, argument_ids(t, call, LLVMGetNumArgOperands(call)));
        return emit(t, SpvOpFunctionCall, type_id(t, type_of(call)), words);
    }
    if (is_call_to(call, INTRINSIC_JOIN)) return 0;
    if (is_call_to(call, INTRINSIC_ELEMENT)) return operand_id(t, call, 1);
    if (is_call_to(call, INTRINSIC_SYNC) || is_call_to(call, INTRINSIC_SUBGROUP_SYNC)) {
        translate_barrier(t, call);
        return 0;
    }
    if (is_part_operation(call)) return translate_part_operation(t, call);
    SpirvId result = translate_math(t, call);
    if (!result) result = translate_bit_operation(t, call);
    if (!result) result = translate_launch_value(t, call);
    if (!result) result = translate_subgroup(t, call);
    if (!result) bug_at(call, "a call that SPIR-V cannot make");
    return result;
}
