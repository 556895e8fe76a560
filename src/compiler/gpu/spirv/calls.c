/* Calls: of the nam's own functions, and of the intrinsics that have an instruction. */
#include "gpu/spirv/translator.h"

#include "support/bug.h"

static WordList argument_ids(Translator *t, Value call, unsigned count) {
    WordList ids = {0};
    for (unsigned i = 0; i < count; i++) PUSH(ids, operand_id(t, call, i));
    return ids;
}

/* FindUMsb and FindILsb give -1 for zero, where LLVM wants 32. */
static SpirvId translate_bit_operation(Translator *t, Value call) {
    SpirvId word = unsigned_type(t, 32);
    if (is_intrinsic(call, "ctpop")) return emit(t, SpvOpBitCount, word, argument_ids(t, call, 1));
    if (is_intrinsic(call, "bitreverse")) return emit(t, SpvOpBitReverse, word, argument_ids(t, call, 1));
    if (is_intrinsic(call, "ctlz")) {
        SpirvId highest = emit_extended(t, GLSLstd450FindUMsb, word, argument_ids(t, call, 1));
        return emit(t, SpvOpISub, word, WORDS(word_constant(t, 31), highest));
    }
    if (!is_intrinsic(call, "cttz")) return 0;
    SpirvId lowest = emit_extended(t, GLSLstd450FindILsb, word, argument_ids(t, call, 1));
    return emit_extended(t, GLSLstd450UMin, word, WORDS(lowest, word_constant(t, 32)));
}

static SpirvId translate_dot(Translator *t, Value call) {
    SpirvId pair = type_id(t, LLVMVectorType(f32, 2)), one = value_id(t, LLVMConstReal(f32, 1));
    WordList ids = argument_ids(t, call, 3);
    SpirvId left = emit(t, SpvOpCompositeConstruct, pair, WORDS(ids.at[2], ids.at[0]));
    SpirvId right = emit(t, SpvOpCompositeConstruct, pair, WORDS(one, ids.at[1]));
    return exactly(t, emit(t, SpvOpDot, type_id(t, f32), WORDS(left, right)));
}

static SpirvId translate_math(Translator *t, Value call) {
    if (is_call_to(call, "__nam_native_dotf")) return translate_dot(t, call);
    static const struct {
        const char *prefix;
        enum GLSLstd450 instruction;
    } functions[] = {
        {"llvm.fabs.", GLSLstd450FAbs},           {"llvm.floor.", GLSLstd450Floor},
        {"llvm.ceil.", GLSLstd450Ceil},           {"llvm.trunc.", GLSLstd450Trunc},
        {"llvm.rint.", GLSLstd450RoundEven},      {"llvm.nearbyint.", GLSLstd450RoundEven},
        {"llvm.roundeven.", GLSLstd450RoundEven}, {"llvm.minnum.", GLSLstd450NMin},
        {"llvm.maxnum.", GLSLstd450NMax},         {"llvm.sqrt.", GLSLstd450Sqrt},
        {"__nam_native_fma", GLSLstd450Fma},      {"__nam_native_rsqrt", GLSLstd450InverseSqrt},
        {"__nam_native_exp2f", GLSLstd450Exp2},   {"__nam_native_log2f", GLSLstd450Log2},
        {"__nam_native_sinf", GLSLstd450Sin},     {"__nam_native_cosf", GLSLstd450Cos},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (!starts_with(callee_name(call), functions[i].prefix)) continue;
        WordList arguments = argument_ids(t, call, LLVMGetNumArgOperands(call));
        SpirvId result = emit_extended(t, functions[i].instruction, type_id(t, type_of(call)), arguments);
        return functions[i].instruction == GLSLstd450Fma ? exactly(t, result) : result;
    }
    return 0;
}

SpirvId translate_call(Translator *t, Value call) {
    Value callee = callee_of(call);
    if (!LLVMIsDeclaration(callee)) {
        WordList words = {0};
        PUSH(words, function_id(t, callee));
        spirv_append_words(&words, argument_ids(t, call, LLVMGetNumArgOperands(call)));
        return emit(t, SpvOpFunctionCall, type_id(t, type_of(call)), words);
    }
    if (is_call_to(call, ELEMENT)) return operand_id(t, call, 1);
    if (is_call_to(call, SYNC) || is_call_to(call, SUBGROUP_SYNC)) {
        translate_barrier(t, call);
        return 0;
    }
    SpirvId result = translate_math(t, call);
    if (!result) result = translate_bit_operation(t, call);
    if (!result) result = translate_launch_value(t, call);
    if (!result) result = translate_subgroup(t, call);
    if (!result) bug_at(call, "a call that SPIR-V cannot make");
    return result;
}
