#include "cpu/vectorize/places.h"

#include "analysis/address.h"

static bool adds_constant(Value index, LLVMOpcode extension, int64_t *number) {
    LLVMOpcode opcode = opcode_of(index);
    if ((opcode != LLVMAdd && opcode != LLVMOr) || !integer_constant(operand(index, 1), number)) return false;
    if (opcode == LLVMOr) return LLVMGetIsDisjoint(index) && *number >= 0;
    return !extension || (extension == LLVMSExt ? LLVMGetNSW(index) : LLVMGetNUW(index) && *number >= 0);
}

Place place_of_access(Value access) {
    AddressSum sum = sum_of_address(address_of(access));
    Place place = {sum.base, .offset = sum.offset};
    EACH(each, sum.terms) {
        Term term = {each->index, each->scale, type_of(each->index) == i64 ? 0 : LLVMSExt};
        LLVMOpcode opcode = opcode_of(term.index);
        if (!term.extension && (opcode == LLVMSExt || opcode == LLVMZExt))
            term = (Term){operand(term.index, 0), term.scale,
                          opcode == LLVMZExt && LLVMGetNNeg(term.index) ? LLVMSExt : opcode};
        for (int64_t number; adds_constant(term.index, term.extension, &number); term.index = operand(term.index, 0))
            place.offset = (int64_t)((uint64_t)place.offset + (uint64_t)number * (uint64_t)term.scale);
        PUSH(place.terms, term);
    }
    return place;
}

bool are_near(Place a, Place b) {
    if (a.base != b.base || a.terms.count != b.terms.count) return false;
    if (a.offset != (int32_t)a.offset || b.offset != (int32_t)b.offset) return false;
    for (size_t i = 0; i < a.terms.count; i++) {
        Term s = a.terms.at[i], t = b.terms.at[i];
        if (s.index != t.index || s.scale != t.scale || s.extension != t.extension) return false;
    }
    return true;
}
