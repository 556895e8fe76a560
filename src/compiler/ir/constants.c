#include "ir/constants.h"

#include "ir/build.h"

#include <string.h>

uint64_t constant_bits(Value constant) {
    if (LLVMIsUndef(constant) || LLVMIsNull(constant)) return 0;
    return LLVMConstIntGetZExtValue(LLVMConstBitCast(constant, integer_type(bits_of(type_of(constant)))));
}

static void write_number(Value number, unsigned char *bytes) {
    Type type = type_of(number);
    Value bits = LLVMConstBitCast(number, integer_type(bits_of(type)));
    for (uint64_t done = 0; done < stored_size(type); done += 8) {
        uint64_t word = LLVMConstIntGetZExtValue(ir_resize(ir_lshr(bits, 8 * (unsigned)done), i64));
        memcpy(bytes + done, &word, MIN(sizeof word, stored_size(type) - done));
    }
}

void write_constant(Value constant, unsigned char *bytes, uint64_t offset, AddressUseList *addresses) {
    Type type = type_of(constant);
    if (LLVMIsUndef(constant) || LLVMIsNull(constant)) return;
    if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)) {
        write_number(constant, bytes + offset);
    } else if (opcode_of(constant) == LLVMIntToPtr && LLVMIsAConstantInt(operand(constant, 0))) {
        write_number(ir_resize(operand(constant, 0), i64), bytes + offset);
    } else if (LLVMIsAConstantDataArray(constant) && LLVMIsConstantString(constant)) {
        size_t length;
        const char *text = LLVMGetAsString(constant, &length);
        memcpy(bytes + offset, text, length);
    } else if (LLVMIsAConstantExpr(constant) || LLVMIsAGlobalValue(constant)) {
        PUSH(*addresses, (AddressUse){offset, constant});
    } else {
        for (unsigned i = 0; i < member_count(type); i++)
            write_constant(LLVMGetAggregateElement(constant, i), bytes, offset + member_offset(type, i), addresses);
    }
}

void find_globals(Value constant, bool deep, Map *seen, ValueList *globals) {
    if (!LLVMIsAConstant(constant) || LLVMIsAFunction(constant) || LLVMIsABlockAddress(constant)) return;
    bool is_variable = LLVMIsAGlobalVariable(constant);
    if ((!is_variable && !operand_count(constant)) || !set_add(seen, constant)) return;
    if (is_variable) PUSH(*globals, constant);
    if (is_variable && !deep) return;
    for (unsigned i = 0; i < operand_count(constant); i++) find_globals(operand(constant, i), deep, seen, globals);
}

const char *constant_string(Value pointer) {
    Value text = LLVMIsAGlobalVariable(pointer) ? LLVMGetInitializer(pointer) : NULL;
    if (!text || !LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text)) return NULL;
    size_t length;
    const char *characters = LLVMGetAsString(text, &length);
    return format("%.*s", (int)length, characters);
}

bool has_same_data(Value a, Value b) {
    if (a == b) return true;
    Type type = type_of(a), other = type_of(b);
    if (size_of(type) != size_of(other) || LLVMGetValueKind(a) != LLVMGetValueKind(b)) return false;
    if (LLVMIsAConstantAggregateZero(a) || LLVMIsUndef(a)) return true;
    if ((!LLVMIsAConstantArray(a) && !LLVMIsAConstantStruct(a)) || operand_count(a) != operand_count(b)) return false;
    for (unsigned i = 0; i < operand_count(a); i++)
        if (member_offset(type, i) != member_offset(other, i) || !has_same_data(operand(a, i), operand(b, i)))
            return false;
    return true;
}
