/* Tells which accesses lie a constant distance apart. Constants move out of indices, and through an extension where the
 * addition cannot wrap. */
#include "cpu/vectorize/shapes.h"

#include "analysis/address.h"

static bool adds_constant(Value index, LLVMOpcode extension, int64_t *number) {
    LLVMOpcode opcode = opcode_of(index);
    if ((opcode != LLVMAdd && opcode != LLVMOr) || !integer_constant(operand(index, 1), number)) return false;
    if (opcode == LLVMOr) return LLVMGetIsDisjoint(index) && *number >= 0;
    return !extension || (extension == LLVMSExt ? LLVMGetNSW(index) : LLVMGetNUW(index) && *number >= 0);
}

BaseOffset base_offset_of(Value access) {
    AddressSum sum = sum_of_address(address_of(access));
    BaseOffset split = {sum.base, .offset = sum.offset};
    EACH(each, sum.terms) {
        ExtendedTerm term = {each->index, each->scale, type_of(each->index) == i64 ? 0 : LLVMSExt};
        LLVMOpcode opcode = opcode_of(term.index);
        if (!term.extension && (opcode == LLVMSExt || opcode == LLVMZExt))
            term = (ExtendedTerm){operand(term.index, 0), term.scale,
                                  opcode == LLVMZExt && LLVMGetNNeg(term.index) ? LLVMSExt : opcode};
        for (int64_t number; adds_constant(term.index, term.extension, &number); term.index = operand(term.index, 0))
            split.offset = (int64_t)((uint64_t)split.offset + (uint64_t)number * (uint64_t)term.scale);
        PUSH(split.terms, term);
    }
    return split;
}

bool have_same_base(BaseOffset a, BaseOffset b) {
    if (a.base != b.base || a.terms.count != b.terms.count) return false;
    if (a.offset != (int32_t)a.offset || b.offset != (int32_t)b.offset) return false;
    for (size_t i = 0; i < a.terms.count; i++) {
        ExtendedTerm s = a.terms.at[i], t = b.terms.at[i];
        if (s.index != t.index || s.scale != t.scale || s.extension != t.extension) return false;
    }
    return true;
}
