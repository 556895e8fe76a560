/* Reading constants, and turning them into instructions; see constants.h. */
#include "ir/constants.h"

#include "ir/build.h"
#include "support/bug.h"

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

/* `only` is the set of globals to expose, or NULL for all of them and for every constant expression. */
static bool needs_instructions(Value constant, const Map *only) {
    if (LLVMIsAGlobalVariable(constant)) return !only || set_has(only, constant);
    if (LLVMIsAConstantExpr(constant) && !only) return true;
    if (!LLVMIsAConstant(constant) || LLVMIsAGlobalValue(constant)) return false;
    for (unsigned i = 0; i < operand_count(constant); i++)
        if (needs_instructions(operand(constant, i), only)) return true;
    return false;
}

static Value unfoldable(Value value) { return LLVMIsAConstant(value) ? ir_freeze(value) : value; }

static Value rebuild(Value constant, const Map *only, Map *built) {
    if (!needs_instructions(constant, only)) return constant;
    Value result = map_get(built, constant).pointer;
    if (result) return result;
    LLVMOpcode opcode = opcode_of(constant);
    if (LLVMIsAGlobalVariable(constant)) {
        result = unfoldable(constant);
    } else {
        Value *operands = NEW_ARRAY(Value, operand_count(constant));
        for (unsigned i = 0; i < operand_count(constant); i++) operands[i] = rebuild(operand(constant, i), only, built);
        if (!opcode)
            result = ir_gather(type_of(constant), operands);
        else if (opcode == LLVMGetElementPtr)
            result = LLVMBuildGEPWithNoWrapFlags(builder(), LLVMGetGEPSourceElementType(constant),
                                                 unfoldable(operands[0]), operands + 1, operand_count(constant) - 1, "",
                                                 LLVMGEPGetNoWrapFlags(constant));
        else if (operand_count(constant) == 1)
            result = ir_cast(opcode, unfoldable(operands[0]), type_of(constant));
        else if (opcode >= LLVMAdd && opcode <= LLVMXor)
            result = ir_binary(opcode, unfoldable(operands[0]), operands[1]);
        else if (opcode == LLVMExtractElement)
            result = LLVMBuildExtractElement(builder(), unfoldable(operands[0]), operands[1], "");
        else
            bug_at(constant, "an unknown constant expression");
    }
    map_at(built, constant)->pointer = result;
    return result;
}

static void expose(Module module, const Map *only, bool bare_globals) {
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function)) continue;
        Map built = {0};
        insert_at_start(function);
        EACH_IN_FUNCTION(instruction, function) {
            for (unsigned i = 0; i < operand_count(instruction); i++) {
                Value used = operand(instruction, i);
                if (needs_instructions(used, only) && (bare_globals || !LLVMIsAGlobalVariable(used)))
                    LLVMSetOperand(instruction, i, rebuild(used, only, &built));
            }
        }
    }
}

void expose_constants(Module module, bool bare_globals) { expose(module, NULL, bare_globals); }
void expose_globals(Module module, const Map *globals) { expose(module, globals, true); }

static void add_constants(Value user, Map *seen, ValueList *to) {
    for (unsigned i = 0; i < operand_count(user); i++) {
        Value each = operand(user, i);
        if (each && LLVMIsAConstant(each) && !LLVMIsAConstantInt(each) && set_add(seen, each)) PUSH(*to, each);
    }
}

ValueList reached_constants(ValueList roots) {
    ValueList reached = {0};
    Map seen = {0};
    EACH(root, roots)
        if (set_add(&seen, *root)) PUSH(reached, *root);
    for (size_t i = 0; i < reached.count; i++) {
        Value constant = reached.at[i];
        if (LLVMIsAFunction(constant))
            EACH_IN_FUNCTION(instruction, constant) add_constants(instruction, &seen, &reached);
        else
            add_constants(constant, &seen, &reached);
    }
    return reached;
}

ValueList users_through_constants(Value constant) {
    ValueList users = {0}, pending = {0};
    Map seen = {0};
    PUSH(pending, constant);
    while (pending.count) {
        Value next = POP(pending);
        EACH_USER(user, next) {
            ValueList *list = LLVMIsAInstruction(user) || LLVMIsAGlobalValue(user) ? &users : &pending;
            if (set_add(&seen, user)) PUSH(*list, user);
        }
    }
    return users;
}
