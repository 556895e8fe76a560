/* Argument promotion. The words that the nam reads at fixed places in the argument buffer travel as push constants too,
 * as far as they fit. The runtime may then fix those that are integers; see nam_fixed_values.
 *
 *     n = load(arguments + 16)   =>   n = nam.pushed_word(2) */
#include "gpu/variant.h"

#include "abi/launch.h"
#include "analysis/address.h"
#include "ir/build.h"

enum { WORD = 4, NOT_PUSHED = -1 };

/* The offset that a load reads in the argument buffer, or -1. */
static int64_t argument_offset(const Kernel *nam, Value load) {
    if (!LLVMIsALoadInst(load) || is_atomic_access(load) || is_vector(type_of(load))) return -1;
    AddressSum from = sum_of_address(address_of(load));
    int64_t size = (int64_t)size_of(type_of(load));
    bool is_fixed = is_call_to(from.base, INTRINSIC_ARGUMENTS) && !from.terms.count && from.offset >= 0;
    return is_fixed && from.offset % size == 0 && from.offset + size <= nam->signature->argument_bytes ? from.offset
                                                                                                       : -1;
}

/* The index of the first of `count` words, which are added if need be. Pairs come first, so they stay aligned. */
static int find_words(Variant *code, uint32_t offset, unsigned count) {
    EACH(pushed, code->pushed)
        if (*pushed == offset) return (int)(pushed - code->pushed.at);
    if (code->pushed.count + count > NAM_PUSHED_WORDS) return NOT_PUSHED;
    for (unsigned i = 0; i < count; i++) PUSH(code->pushed, offset + i * WORD);
    return (int)(code->pushed.count - count);
}

static void push_load(Variant *code, Value load, uint32_t offset) {
    Type type = type_of(load);
    unsigned count = size_of(type) > WORD ? 2 : 1;
    int index = find_words(code, offset / WORD * WORD, count);
    if (index == NOT_PUSHED) return;
    if (is_integer(type) && !slot_at_offset(&code->nam, offset))
        code->fixable |= ((1u << count) - 1) << (NAM_PUSH_WORDS + index);
    insert_at_start(function_of(load));
    Value bits = ir_call_to(count == 2 ? INTRINSIC_PUSHED_PAIR : INTRINSIC_PUSHED_WORD, VALUES(ir_i32(index)));
    if (offset % WORD) bits = ir_lshr(bits, 8 * (offset % WORD));
    replace(load, ir_from_bits(ir_resize(bits, integer_type(bits_of(type))), type));
}

/* The operand that a device only estimates a function of, or -1. */
static int estimated_operand(Value instruction) {
    if (type_of(instruction) != f32) return -1;
    if (opcode_of(instruction) == LLVMFDiv) return 1;
    Intrinsic which = intrinsic_of(instruction);
    bool is_estimate = which == INTRINSIC_NATIVE_RSQRTF || which == INTRINSIC_NATIVE_EXP2F ||
                       which == INTRINSIC_NATIVE_LOG2F || which == INTRINSIC_NATIVE_SINF ||
                       which == INTRINSIC_NATIVE_COSF;
    return is_estimate || is_llvm_intrinsic(instruction, "sqrt") ? 0 : -1;
}

static bool is_never_constant(const Variant *code, Value instruction) {
    switch (intrinsic_of(instruction)) {
    case INTRINSIC_PUSHED_WORD:
    case INTRINSIC_PUSHED_PAIR: return !(code->fixable >> (NAM_PUSH_WORDS + constant_operand(instruction, 0)) & 1);
    case INTRINSIC_CELL_ID:
    case INTRINSIC_GROUP_ID:
    case INTRINSIC_OPAQUE_ZERO: return true;
    default: return LLVMIsALoadInst(instruction) && !is_call_to(address_of(instruction), INTRINSIC_ELEMENT);
    }
}

/* Whether one operand alone may decide the result: an arm of a choice, or a fixed integer such as a factor of 0. */
static bool may_decide(Value instruction, Value input) {
    if (LLVMIsAPHINode(instruction)) return true;
    if (LLVMIsAConstant(input)) return false;
    LLVMOpcode opcode = opcode_of(instruction);
    if (opcode == LLVMSelect)
        return input != operand(instruction, 0) || LLVMIsAConstant(operand(instruction, 1)) ||
               LLVMIsAConstant(operand(instruction, 2));
    return is_integer(type_of(input)) && opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMXor &&
           is_integer(type_of(instruction));
}

static bool may_fold(const Variant *code, const Map *foldable, Value instruction) {
    if (is_never_constant(code, instruction)) return false;
    if (callee_of(instruction) && !LLVMIsDeclaration(callee_of(instruction))) return true;
    bool all_fold = true;
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        Value input = operand(instruction, i);
        bool folds = !LLVMIsAInstruction(input) || set_has(foldable, input);
        if (folds && may_decide(instruction, input)) return true;
        all_fold &= folds;
    }
    return all_fold;
}

/* The instructions that a driver might work out, in some iteration, once it knows the fixed values. */
static Map find_foldable_values(const Variant *code) {
    Map foldable = {0};
    for (size_t known = SIZE_MAX; known != foldable.count;) {
        known = foldable.count;
        EACH_IN_MODULE(instruction, code->nam.module)
            if (may_fold(code, &foldable, instruction)) set_add(&foldable, instruction);
    }
    return foldable;
}

/* A driver folds an estimate of a constant to the true value, so fixing an argument could change a result's bits. */
static void hide_foldable_estimates(const Variant *code) {
    Map foldable = find_foldable_values(code);
    EACH_IN_MODULE(instruction, code->nam.module) {
        int index = estimated_operand(instruction);
        Value x = index < 0 ? NULL : operand(instruction, (unsigned)index);
        if (!x || LLVMIsAConstant(x) || (LLVMIsAInstruction(x) && !set_has(&foldable, x))) continue;
        insert_before(instruction);
        Value bits = ir_to_bits(x), hidden = ir_or(bits, ir_call_to(INTRINSIC_OPAQUE_ZERO, NO_VALUES));
        LLVMSetOperand(instruction, (unsigned)index, ir_from_bits(hidden, f32));
    }
}

void push_arguments(Kernel *nam) {
    Variant *code = variant_of(nam);
    if (nam->target == &cell_function_target) return; /* a fused program has the arguments of several nams */
    for (int takes_pairs = 1; takes_pairs >= 0; takes_pairs--) {
        EACH_IN_MODULE(load, nam->module) {
            int64_t offset = argument_offset(nam, load);
            if (offset >= 0 && (size_of(type_of(load)) > WORD) == takes_pairs) push_load(code, load, (uint32_t)offset);
        }
    }
    ValueList sizes = calls_to(nam->module, INTRINSIC_DOMAIN_SIZE);
    EACH(call, sizes) code->fixable |= 1u << (NAM_PUSH_SIZE_X + constant_operand(*call, 0));
    hide_foldable_estimates(code);
}
