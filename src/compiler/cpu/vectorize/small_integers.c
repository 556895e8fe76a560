/* `legalize` leaves only types that the vectoriser knows, but it also promotes bytes and shorts to words, so that a
 * register holds fewer of them. A nam that computes with those, and has nothing else to be made legal, skips it. */
#include "cpu/vectorize/vectorize.h"

#include "analysis/calls.h"
#include "ir/build.h"

static bool is_small(Type type) { return type == i8 || type == i16; }

static bool is_plain(Type type) {
    return is_small(type) || type == i32 || type == i64 || type == f32 || type == f64 || is_pointer(type);
}

static bool has_plain_operands(Value instruction) {
    for (unsigned i = 0; i < operand_count(instruction); i++)
        if (!is_plain(type_of(operand(instruction, i)))) return false;
    return true;
}

static bool has_small_operand(Value instruction) {
    for (unsigned i = 0; i < operand_count(instruction); i++)
        if (is_small(type_of(operand(instruction, i)))) return true;
    return false;
}

static bool needs_no_change(Value instruction) {
    Type type = type_of(instruction);
    switch (opcode_of(instruction)) {
    case LLVMBr:
    case LLVMRet: return true;
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMPHI:
    case LLVMFreeze:
    case LLVMSelect: return type == i1 || is_plain(type);
    case LLVMZExt:
    case LLVMSExt: return is_plain(type) && (type_of(operand(instruction, 0)) == i1 || has_plain_operands(instruction));
    case LLVMICmp:
    case LLVMFCmp:
    case LLVMStore: return has_plain_operands(instruction);
    case LLVMFPToSI:
    case LLVMFPToUI: return !is_small(type) && is_plain(type) && has_plain_operands(instruction);
    case LLVMGetElementPtr: return is_plain(type) && has_plain_operands(instruction) && !has_small_operand(instruction);
    case LLVMCall:
        return callee_of(instruction) && !defined_callee(instruction) && !has_small_operand(instruction) &&
               has_plain_operands(instruction) && (type == void_type || is_plain(type));
    default:
        return (LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) || LLVMIsALoadInst(instruction) ||
                opcode_of(instruction) == LLVMFNeg) &&
               is_plain(type) && has_plain_operands(instruction);
    }
}

bool keeps_small_integers(const Kernel *nam) {
    bool has_some = false;
    EACH_IN_MODULE(instruction, nam->module) {
        if (!needs_no_change(instruction)) return false;
        has_some |= LLVMIsABinaryOperator(instruction) && is_small(type_of(instruction));
    }
    return has_some;
}

/* The one part of `legalize` that such a nam still needs: a freeze would hide its operand's stride. */
void remove_freezes(Kernel *nam) {
    EACH_IN_MODULE(instruction, nam->module) {
        Value frozen = opcode_of(instruction) == LLVMFreeze ? operand(instruction, 0) : NULL;
        if (frozen) replace(instruction, LLVMIsUndef(frozen) ? LLVMConstNull(type_of(frozen)) : frozen);
    }
}
