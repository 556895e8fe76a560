/* Software bfloat16. A __bf16 becomes its 16 bits, and each operation on it is done in float and rounded.
 *
 *     fadd bfloat a, b   =>   round(fadd float (a << 16), (b << 16))
 *
 * The type is left only in aggregates and in the signatures of functions, where it is merely moved. */
#include "transform/bfloat.h"

#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

#include <string.h>

static Value widen(Value x) {
    return type_of(x) == bf16 ? ir_from_bits(ir_shl(ir_resize(ir_to_bits(x), i32), 16), f32) : x;
}

/* The bits that a float cannot hold stick in its last one, so that rounding twice does no harm. */
static Value bits_rounded_to_odd(Value x) {
    Value rounded = ir_cast(LLVMFPTrunc, x, f32), back = ir_cast(LLVMFPExt, rounded, f64);
    Value is_inexact = LLVMBuildFCmp(builder(), LLVMRealONE, back, x, "");
    Value has_grown = ir_and(is_inexact, ir_compare(LLVMIntUGT, ir_to_bits(back), ir_to_bits(x)));
    return ir_or(ir_sub(ir_to_bits(rounded), ir_resize(has_grown, i32)), ir_resize(is_inexact, i32));
}

/* As nam_bf16_from does. */
static Value narrow(Value x) {
    Value bits = type_of(x) == f64 ? bits_rounded_to_odd(x) : ir_to_bits(x);
    Value is_nan = ir_compare(LLVMIntUGT, ir_and(bits, ir_i32(INT32_MAX)), ir_i32(0x7F800000));
    Value nearest = ir_add(bits, ir_add(ir_and(ir_lshr(bits, 16), ir_i32(1)), ir_i32(0x7FFF)));
    return ir_from_bits(ir_resize(ir_lshr(ir_select(is_nan, ir_or(bits, ir_i32(0x400000)), nearest), 16), i16), bf16);
}

static Value convert(Value cast) {
    Value x = widen(operand(cast, 0));
    Type to = type_of(cast);
    if (to != bf16) return to == f32 ? x : ir_cast(opcode_of(cast), x, to);
    return narrow(is_float(type_of(x)) ? x : ir_cast(opcode_of(cast), x, f32));
}

static Value call_in_float(Value call) {
    ValueList arguments = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) PUSH(arguments, widen(operand(call, i)));
    const char *name = callee_name(call), *type = strstr(name, ".bf16");
    name = format("%.*s.f32%s", (int)(type - name), name, type + strlen(".bf16"));
    return type_of(call) == bf16 ? narrow(ir_call_named(name, f32, arguments))
                                 : ir_call_named(name, type_of(call), arguments);
}

static Value access_bits(Value access) {
    bool stores = LLVMIsAStoreInst(access);
    Value copy = stores ? ir_store(ir_to_bits(operand(access, 0)), address_of(access), LLVMGetAlignment(access))
                        : ir_load(i16, address_of(access), LLVMGetAlignment(access));
    copy_aliasing(access, copy);
    LLVMSetVolatile(copy, LLVMGetVolatile(access));
    LLVMSetOrdering(copy, LLVMGetOrdering(access));
    return stores ? copy : ir_from_bits(copy, bf16);
}

static Value phi_of_bits(Value old) {
    Value phi = ir_phi(i16);
    Map bits = {0}; /* a block that is listed twice must give the same value */
    for (unsigned i = 0; i < LLVMCountIncoming(old); i++) {
        Block from = LLVMGetIncomingBlock(old, i);
        insert_before(LLVMGetBasicBlockTerminator(from));
        if (!set_has(&bits, from)) map_at(&bits, from)->pointer = ir_to_bits(operand(old, i));
        add_incoming(phi, map_get(&bits, from).pointer, from);
    }
    insert_after(old);
    return ir_from_bits(phi, bf16);
}

/* NULL if the instruction stays. */
static Value lower(Value x) {
    Value first = operand(x, 0);
    LLVMOpcode opcode = opcode_of(x);
    switch (opcode) {
    case LLVMLoad:
    case LLVMStore: return access_bits(x);
    case LLVMPHI: return phi_of_bits(x);
    case LLVMSelect: return ir_from_bits(ir_select(first, ir_to_bits(operand(x, 1)), ir_to_bits(operand(x, 2))), bf16);
    case LLVMFreeze: return ir_from_bits(ir_freeze(ir_to_bits(first)), bf16);
    case LLVMFNeg: return ir_from_bits(ir_xor(ir_to_bits(first), ir_int(i16, INT16_MIN)), bf16);
    case LLVMFCmp: return LLVMBuildFCmp(builder(), LLVMGetFCmpPredicate(x), widen(first), widen(operand(x, 1)), "");
    case LLVMCall: return starts_with(callee_name(x), "llvm.") ? call_in_float(x) : NULL;
    default:
        if (opcode >= LLVMFPToUI && opcode <= LLVMFPExt) return convert(x);
        return LLVMIsABinaryOperator(x) ? narrow(ir_binary(opcode, widen(first), widen(operand(x, 1)))) : NULL;
    }
}

static bool involves_bfloat(Value instruction) {
    bool found = lane_type(type_of(instruction)) == bf16;
    for (unsigned i = 0; i < operand_count(instruction); i++)
        found |= lane_type(type_of(operand(instruction, i))) == bf16;
    return found;
}

bool uses_bfloat(Module module) {
    EACH_IN_MODULE(instruction, module)
        if (involves_bfloat(instruction)) return true;
    return false;
}

/* The scalarizer has left no operation on vectors but to insert and extract lanes. */
void lower_bfloat(Kernel *nam) {
    ValueList found = {0};
    EACH_IN_MODULE(instruction, nam->module)
        if (involves_bfloat(instruction) && !is_vector(type_of(instruction))) PUSH(found, instruction);
    EACH(instruction, found) {
        insert_before(*instruction);
        Value lowered = lower(*instruction);
        if (lowered) replace(*instruction, type_of(lowered) == void_type ? NULL : lowered);
    }
    if (found.count) run_llvm(nam->module, "function(instsimplify,adce)");
}
