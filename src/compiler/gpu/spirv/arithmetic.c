/* Instructions that compute a value from their operands. translate_instruction hands the others on. */
#include "gpu/spirv/translator.h"

#include "abi/launch.h"
#include "analysis/address.h"
#include "ir/build.h"

SpirvId emit_extended(Translator *t, enum GLSLstd450 instruction, SpirvId type, WordList operands) {
    SpirvId *set = spirv_intern(t->out, SpvOpExtInstImport, NO_WORDS);
    WordList words = {0};
    if (!*set) {
        PUSH(words, *set = spirv_new_id(t->out));
        spirv_append_string(&words, "GLSL.std.450");
        spirv_write(t->out, SECTION_IMPORTS, SpvOpExtInstImport, words);
        words.count = 0;
    }
    spirv_append_words(&words, WORDS(*set, instruction));
    spirv_append_words(&words, operands);
    return emit(t, SpvOpExtInst, type, words);
}

SpirvId no_contraction(Translator *t, SpirvId result) {
    decorate(t, WORDS(result, SpvDecorationNoContraction));
    return result;
}

static SpirvId emit_binary(Translator *t, SpvOp op, Value instruction) {
    SpirvId a = operand_id(t, instruction, 0), b = operand_id(t, instruction, 1);
    return emit(t, op, type_id(t, type_of(instruction)), WORDS(a, b));
}

static SpirvId float_operation(Translator *t, SpvOp op, Value instruction) {
    return no_contraction(t, emit_binary(t, op, instruction));
}

/* Vulkan leaves OpSRem undefined for negative operands. */
static SpirvId signed_remainder(Translator *t, Value instruction) {
    SpirvId type = type_id(t, type_of(instruction)), a = operand_id(t, instruction, 0),
            b = operand_id(t, instruction, 1);
    SpirvId multiple = emit(t, SpvOpIMul, type, WORDS(emit(t, SpvOpSDiv, type, WORDS(a, b)), b));
    return emit(t, SpvOpISub, type, WORDS(a, multiple));
}

static bool is_zero_or_one(Value number, int depth) {
    enum { MAX_DEPTH = 6 };
    int64_t constant;
    if (type_of(number) == i1) return true;
    if (integer_constant(number, &constant)) return constant == 0 || constant == 1;
    if (depth == MAX_DEPTH) return false;
    LLVMOpcode opcode = opcode_of(number);
    if (opcode == LLVMLShr && integer_constant(operand(number, 1), &constant) &&
        constant + 1 == bits_of(type_of(number)))
        return true;
    if (opcode == LLVMURem) return integer_constant(operand(number, 1), &constant) && constant == 2;
    if (opcode == LLVMAnd)
        return is_zero_or_one(operand(number, 1), depth + 1) || is_zero_or_one(operand(number, 0), depth + 1);
    if (opcode == LLVMZExt || opcode == LLVMTrunc || opcode == LLVMLShr ||
        (opcode == LLVMSExt && type_of(operand(number, 0)) != i1))
        return is_zero_or_one(operand(number, 0), depth + 1);
    if (opcode != LLVMOr && opcode != LLVMXor && opcode != LLVMSelect) return false;
    return is_zero_or_one(operand(number, operand_count(number) - 1), depth + 1) &&
           is_zero_or_one(operand(number, operand_count(number) - 2), depth + 1);
}

/* `a_id` is `a`, converted to the type of `b`. A product with 0 or 1 becomes a select. NVIDIA's driver would do that
 * itself, but if the bit came from 64 bits it would compare with a zero whose upper half is garbage. */
static SpirvId multiply(Translator *t, Value a, SpirvId a_id, Value b) {
    SpirvId type = type_id(t, type_of(b)), b_id = value_id(t, b);
    bool a_is_bit = is_zero_or_one(a, 0);
    if (!a_is_bit && !is_zero_or_one(b, 0)) return emit(t, SpvOpIMul, type, WORDS(a_id, b_id));
    SpirvId zero = value_id(t, ir_like(b, 0));
    SpirvId is_set = emit(t, SpvOpINotEqual, type_id(t, i1), WORDS(a_is_bit ? a_id : b_id, zero));
    return emit(t, SpvOpSelect, type, WORDS(is_set, a_is_bit ? b_id : a_id, zero));
}

static SpirvId compare_integers(Translator *t, Value comparison) {
    static const SpvOp ops[] = {SpvOpIEqual,    SpvOpINotEqual,      SpvOpUGreaterThan, SpvOpUGreaterThanEqual,
                                SpvOpULessThan, SpvOpULessThanEqual, SpvOpSGreaterThan, SpvOpSGreaterThanEqual,
                                SpvOpSLessThan, SpvOpSLessThanEqual};
    return emit_binary(t, ops[LLVMGetICmpPredicate(comparison) - LLVMIntEQ], comparison);
}

/* The low three bits of a predicate are its ordered form; the fourth adds "or unordered". Drivers are dependable on
 * the ordered comparisons and on unordered inequality, so the rest are negations of those. */
static SpirvId compare_floats(Translator *t, Value comparison) {
    static const SpvOp ordered[] = {[LLVMRealOEQ] = SpvOpFOrdEqual,
                                    [LLVMRealOGT] = SpvOpFOrdGreaterThan,
                                    [LLVMRealOGE] = SpvOpFOrdGreaterThanEqual,
                                    [LLVMRealOLT] = SpvOpFOrdLessThan,
                                    [LLVMRealOLE] = SpvOpFOrdLessThanEqual};
    LLVMRealPredicate predicate = LLVMGetFCmpPredicate(comparison);
    if (predicate == LLVMRealUNE) return emit_binary(t, SpvOpFUnordNotEqual, comparison);
    bool negates = predicate >= LLVMRealUNO;
    if (negates) predicate = LLVMRealPredicateTrue - predicate;

    SpirvId type = type_id(t, i1), a = operand_id(t, comparison, 0), b = operand_id(t, comparison, 1), result;
    if (predicate == LLVMRealPredicateFalse) {
        result = value_id(t, ir_int(i1, 0));
    } else if (predicate == LLVMRealORD) {
        SpirvId a_is_nan = emit(t, SpvOpIsNan, type, WORDS(a)), b_is_nan = emit(t, SpvOpIsNan, type, WORDS(b));
        result = emit(t, SpvOpLogicalOr, type, WORDS(a_is_nan, b_is_nan));
        negates = !negates;
    } else if (predicate == LLVMRealONE) {
        SpirvId less = emit(t, SpvOpFOrdLessThan, type, WORDS(a, b));
        result = emit(t, SpvOpLogicalOr, type, WORDS(less, emit(t, SpvOpFOrdLessThan, type, WORDS(b, a))));
    } else {
        result = emit(t, ordered[predicate], type, WORDS(a, b));
    }
    return negates ? emit(t, SpvOpLogicalNot, type, WORDS(result)) : result;
}

static SpirvId resize(Translator *t, SpirvId id, Type from, Type to) {
    SpirvId type = type_id(t, to);
    if (from == i1)
        return emit(t, SpvOpSelect, type, WORDS(id, value_id(t, ir_int(to, 1)), value_id(t, ir_int(to, 0))));
    if (type_id(t, from) != type) id = emit(t, SpvOpUConvert, type, WORDS(id));
    if (bits_of(to) >= MIN(32, bits_of(from))) return id;
    return emit(t, SpvOpBitwiseAnd, type, WORDS(id, word_constant(t, (1u << bits_of(to)) - 1)));
}

/* A half is cast as the first of a pair, which needs no 16-bit integers. */
static SpirvId cast_bits(Translator *t, SpirvId id, Type from, Type to) {
    if (from != f16 && to != f16) return emit(t, SpvOpBitcast, type_id(t, to), WORDS(id));
    SpirvId pair = type_id(t, LLVMVectorType(f16, 2));
    if (to == f16)
        return emit(t, SpvOpCompositeExtract, type_id(t, f16), WORDS(emit(t, SpvOpBitcast, pair, WORDS(id)), 0));
    SpirvId with_zero = emit(t, SpvOpCompositeConstruct, pair, WORDS(id, value_id(t, LLVMConstNull(f16))));
    return emit(t, SpvOpBitcast, type_id(t, to), WORDS(with_zero));
}

/* NVIDIA's driver would take a float that was rounded to a half and back for the float itself. */
static SpirvId hide_half(Translator *t, SpirvId half) {
    SpirvId bits = EMIT_WORD(t, SpvOpBitwiseOr, cast_bits(t, half, f16, i32), emit_opaque_zero(t));
    SpirvId is_needed = emit_has_trait(t, NAM_TRAIT_NVIDIA_ESTIMATES);
    return emit(t, SpvOpSelect, type_id(t, f16), WORDS(is_needed, cast_bits(t, bits, i32, f16), half));
}

static SpirvId translate_cast(Translator *t, Value cast) {
    Type from = type_of(operand(cast, 0)), to = type_of(cast);
    SpirvId id = operand_id(t, cast, 0), type = type_id(t, to);
    if (opcode_of(cast) == LLVMFPExt && from == f16 && !LLVMIsALoadInst(operand(cast, 0))) id = hide_half(t, id);
    switch (opcode_of(cast)) {
    case LLVMBitCast: return cast_bits(t, id, from, to);
    case LLVMSExt: return emit(t, SpvOpSConvert, type, WORDS(id));
    case LLVMFPToUI: return emit(t, SpvOpConvertFToU, type, WORDS(id));
    case LLVMFPToSI: return emit(t, SpvOpConvertFToS, type, WORDS(id));
    case LLVMUIToFP: return hide_float(t, no_contraction(t, emit(t, SpvOpConvertUToF, type, WORDS(id))), to);
    case LLVMSIToFP: return hide_float(t, no_contraction(t, emit(t, SpvOpConvertSToF, type, WORDS(id))), to);
    case LLVMFPTrunc:
    case LLVMFPExt: return no_contraction(t, emit(t, SpvOpFConvert, type, WORDS(id)));
    default: return resize(t, id, from, to);
    }
}

static SpirvId translate_address(Translator *t, Value step) {
    AddressSum sum = sum_of_operands(step);
    SpirvId type = type_id(t, i64), address = value_id(t, sum.base);
    EACH(term, sum.terms) {
        SpirvId index = value_id(t, term->index);
        if (type_of(term->index) != i64) index = emit(t, SpvOpSConvert, type, WORDS(index));
        if (term->scale != 1) index = multiply(t, term->index, index, ir_i64(term->scale));
        address = emit(t, SpvOpIAdd, type, WORDS(address, index));
    }
    return sum.offset ? emit(t, SpvOpIAdd, type, WORDS(address, value_id(t, ir_i64(sum.offset)))) : address;
}

static SpvOp integer_op(LLVMOpcode opcode, bool on_booleans) {
    switch (opcode) {
    case LLVMAdd: return SpvOpIAdd;
    case LLVMSub: return SpvOpISub;
    case LLVMUDiv: return SpvOpUDiv;
    case LLVMSDiv: return SpvOpSDiv;
    case LLVMURem: return SpvOpUMod;
    case LLVMShl: return SpvOpShiftLeftLogical;
    case LLVMLShr: return SpvOpShiftRightLogical;
    case LLVMAShr: return SpvOpShiftRightArithmetic;
    case LLVMAnd: return on_booleans ? SpvOpLogicalAnd : SpvOpBitwiseAnd;
    case LLVMOr: return on_booleans ? SpvOpLogicalOr : SpvOpBitwiseOr;
    case LLVMXor: return on_booleans ? SpvOpLogicalNotEqual : SpvOpBitwiseXor;
    default: return SpvOpNop;
    }
}

/* NVIDIA's driver takes `a > b ? a - b : 0` and the like for saturating arithmetic, and does that in 32 bits even for
 * 64-bit operands. So the limit is hidden from it. */
static SpirvId arm_of_select(Translator *t, Value select, unsigned arm) {
    int64_t limit;
    LLVMOpcode other = opcode_of(operand(select, 3 - arm));
    bool may_saturate = type_of(select) == i64 && (other == LLVMAdd || other == LLVMSub) &&
                        integer_constant(operand(select, arm), &limit) && (limit == 0 || limit == -1);
    SpirvId id = operand_id(t, select, arm), type = type_id(t, type_of(select));
    if (!may_saturate) return id;
    return emit(t, SpvOpBitwiseXor, type, WORDS(id, emit(t, SpvOpUConvert, type, WORDS(emit_opaque_zero(t)))));
}

static SpirvId translate_select(Translator *t, Value select) {
    SpirvId test = operand_id(t, select, 0), yes = arm_of_select(t, select, 1), no = arm_of_select(t, select, 2);
    return emit(t, SpvOpSelect, type_id(t, type_of(select)), WORDS(test, yes, no));
}

static SpirvId insert_lane(Translator *t, Value insertion) {
    SpirvId vector = operand_id(t, insertion, 0), lane = operand_id(t, insertion, 1);
    return emit(t, SpvOpCompositeInsert, type_id(t, type_of(insertion)),
                WORDS(lane, vector, (uint32_t)constant_operand(insertion, 2)));
}

SpirvId translate_instruction(Translator *t, Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    Type type = type_of(instruction);
    if (is_access(instruction)) return translate_access(t, instruction);
    if (opcode >= LLVMTrunc && opcode <= LLVMBitCast) return translate_cast(t, instruction);
    if (integer_op(opcode, false) != SpvOpNop) return emit_binary(t, integer_op(opcode, type == i1), instruction);
    switch (opcode) {
    case LLVMMul: return multiply(t, operand(instruction, 0), operand_id(t, instruction, 0), operand(instruction, 1));
    case LLVMSRem: return signed_remainder(t, instruction);
    case LLVMFAdd: return float_operation(t, SpvOpFAdd, instruction);
    case LLVMFSub: return float_operation(t, SpvOpFSub, instruction);
    case LLVMFMul: return float_operation(t, SpvOpFMul, instruction);
    case LLVMFDiv: return emit_binary(t, SpvOpFDiv, instruction); /* any that is left may be approximate */
    case LLVMFNeg: return emit(t, SpvOpFNegate, type_id(t, type), WORDS(operand_id(t, instruction, 0)));
    case LLVMICmp: return compare_integers(t, instruction);
    case LLVMFCmp: return compare_floats(t, instruction);
    case LLVMSelect: return translate_select(t, instruction);
    case LLVMGetElementPtr: return translate_address(t, instruction);
    case LLVMCall: return translate_call(t, instruction);
    case LLVMFence: translate_fence(t, instruction); return 0;
    case LLVMFreeze:
    case LLVMExtractValue: return operand_id(t, instruction, 0);
    case LLVMInsertElement: return insert_lane(t, instruction);
    case LLVMExtractElement:
        return emit(t, SpvOpCompositeExtract, type_id(t, type),
                    WORDS(operand_id(t, instruction, 0), (uint32_t)constant_operand(instruction, 1)));
    default: bug_at(instruction, "an instruction that SPIR-V lacks");
    }
}
