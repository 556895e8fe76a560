/* Writes an integer of a region as C for the host, if the region works it out from its scalar arguments alone.
 *
 *     sdiv i32 (trunc %n), 2   =>   LOW(SDIV(SIGNED(LOW(ARG(0), 32), 32), SIGNED(2ull, 32)), 32)
 *
 * Each value is unsigned, 64 bits wide, and zero above its own width. frontend/region_tables.c defines the macros, none
 * of which can trap: the host also works out values that the region would not have reached. */
#include "analysis/address.h"
#include "openmp/openmp.h"

#include <string.h>

enum { LONGEST = 8000, DEEPEST = 40 };

static const char *as_signed(const char *text, Value value) {
    return format("SIGNED(%s, %u)", text, bits_of(type_of(value)));
}

static const char *comparison(Value test, const char *a, const char *b) {
    static const char *const signs[] = {"==", "!=", ">", ">=", "<", "<=", ">", ">=", "<", "<="};
    LLVMIntPredicate how = LLVMGetICmpPredicate(test);
    if (how >= LLVMIntSGT) a = as_signed(a, operand(test, 0)), b = as_signed(b, operand(test, 1));
    return format("%s %s %s", a, signs[how - LLVMIntEQ], b);
}

static const char *intrinsic_call(Value call, const char *a, const char *b) {
    const char *left = as_signed(a, call), *right = as_signed(b, call);
    if (is_llvm_intrinsic(call, "smin")) return format("%s < %s ? %s : %s", left, right, a, b);
    if (is_llvm_intrinsic(call, "smax")) return format("%s > %s ? %s : %s", left, right, a, b);
    if (is_llvm_intrinsic(call, "umin")) return format("%s < %s ? %s : %s", a, b, a, b);
    if (is_llvm_intrinsic(call, "umax")) return format("%s > %s ? %s : %s", a, b, a, b);
    return is_llvm_intrinsic(call, "abs") ? format("%s < 0 ? -%s : %s", left, a, a) : NULL;
}

static const char *operation(Value value, const char *a, const char *b, const char *c) {
    switch (opcode_of(value)) {
    case LLVMFreeze:
    case LLVMTrunc:
    case LLVMZExt: return a;
    case LLVMSExt: return as_signed(a, operand(value, 0));
    case LLVMAdd: return format("%s + %s", a, b);
    case LLVMSub: return format("%s - %s", a, b);
    case LLVMMul: return format("%s * %s", a, b);
    case LLVMAnd: return format("%s & %s", a, b);
    case LLVMOr: return format("%s | %s", a, b);
    case LLVMXor: return format("%s ^ %s", a, b);
    case LLVMShl: return format("%s << %s %% 64", a, b);
    case LLVMLShr: return format("%s >> %s %% 64", a, b);
    case LLVMAShr: return format("%s >> %s %% 64", as_signed(a, value), b);
    case LLVMUDiv: return format("%s / (%s ?: 1)", a, b);
    case LLVMURem: return format("%s %% (%s ?: 1)", a, b);
    case LLVMSDiv: return format("SDIV(%s, %s)", as_signed(a, value), as_signed(b, value));
    case LLVMSRem: return format("%s - %s * SDIV(%s, %s)", a, b, as_signed(a, value), as_signed(b, value));
    case LLVMICmp: return comparison(value, a, b);
    case LLVMSelect: return format("%s ? %s : %s", a, b, c);
    case LLVMCall: return b ? intrinsic_call(value, a, b) : NULL;
    default: return NULL;
    }
}

static const char *argument(Value parameter) {
    Value function = LLVMGetParamParent(parameter);
    for (unsigned i = FIRST_PARAMETER; is_entry_wrapper(function) && i < LLVMCountParams(function); i++)
        if (LLVMGetParam(function, i) == parameter) return format("ARG(%u)", i - FIRST_PARAMETER);
    return NULL;
}

static const char *expression(Value value, int depth);

/* Of an address from its base. */
static const char *distance(const AddressSum *address, int depth) {
    const char *sum = format("%lluull", (unsigned long long)address->offset);
    EACH(term, address->terms) {
        const char *index = expression(term->index, depth + 1);
        if (!index) return NULL;
        sum = format("%s + %lluull * %s", sum, (unsigned long long)term->scale, as_signed(index, term->index));
    }
    return sum;
}

/* clang finds the length of an array section as the difference of two pointers into it. */
static const char *pointer_difference(Value difference, int depth) {
    AddressSum end = sum_of_address(operand(operand(difference, 0), 0));
    AddressSum start = sum_of_address(operand(operand(difference, 1), 0));
    const char *to = distance(&end, depth), *from = distance(&start, depth);
    return end.base == start.base && to && from ? format("LOW(%s - (%s), 64)", to, from) : NULL;
}

static bool is_address(Value value) { return opcode_of(value) == LLVMPtrToInt && type_of(value) == i64; }

static const char *expression(Value value, int depth) {
    if (!is_integer(type_of(value)) || bits_of(type_of(value)) > 64 || depth > DEEPEST) return NULL;
    if (LLVMIsAConstantInt(value)) return format("%lluull", LLVMConstIntGetZExtValue(value));
    if (LLVMIsAArgument(value)) return argument(value);
    if (!LLVMIsAInstruction(value) || LLVMIsAPHINode(value)) return NULL;
    if (opcode_of(value) == LLVMSub && is_address(operand(value, 0)) && is_address(operand(value, 1)))
        return pointer_difference(value, depth);
    const char *parts[3] = {0};
    unsigned count = LLVMIsACallInst(value) ? LLVMGetNumArgOperands(value) : operand_count(value);
    if (!count || count > COUNT_OF(parts)) return NULL;
    for (unsigned i = 0; i < count; i++)
        if (!(parts[i] = expression(operand(value, i), depth + 1))) return NULL;
    const char *text = operation(value, parts[0], parts[1], parts[2]);
    return text && strlen(text) <= LONGEST ? format("LOW(%s, %u)", text, bits_of(type_of(value))) : NULL;
}

const char *launch_expression(Value integer) { return expression(integer, 0); }

bool measure(Kernel *form, nam_omp_fact fact, Value integer) {
    const char *text = launch_expression(integer);
    if (text) PUSH(form->form->plan.measurements, {fact, text});
    return text;
}
