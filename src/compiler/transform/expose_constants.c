/* Turns constants that name globals into instructions, so that later passes see every step from a global to its use. */
#include "transform/utilities.h"

#include "ir/build.h"
#include "support/bug.h"

/* `only` is the set of globals to expose, or NULL for all of them and for every constant expression. */
static bool needs_instructions(Value constant, const Map *only) {
    if (LLVMIsAGlobalVariable(constant)) return !only || set_has(only, constant);
    if (LLVMIsAConstantExpr(constant) && !only) return true;
    if (!LLVMIsAConstant(constant) || LLVMIsAGlobalValue(constant)) return false;
    for (unsigned i = 0; i < operand_count(constant); i++)
        if (needs_instructions(operand(constant, i), only)) return true;
    return false;
}

static Value opaque(Value value) { return LLVMIsAConstant(value) ? ir_freeze(value) : value; }

/* The first operand is kept opaque, or the builder would fold the expression up again. */
static Value rebuild(Value constant, const Map *only, Map *built) {
    if (!needs_instructions(constant, only)) return constant;
    Value result = map_get(built, constant).pointer;
    if (result) return result;
    LLVMOpcode opcode = opcode_of(constant);
    if (LLVMIsAGlobalVariable(constant)) {
        result = opaque(constant);
    } else {
        Value *parts = NEW_ARRAY(Value, operand_count(constant));
        for (unsigned i = 0; i < operand_count(constant); i++) parts[i] = rebuild(operand(constant, i), only, built);
        if (!opcode)
            result = ir_gather(type_of(constant), parts);
        else if (opcode == LLVMGetElementPtr)
            result = LLVMBuildGEPWithNoWrapFlags(builder(), LLVMGetGEPSourceElementType(constant), opaque(parts[0]),
                                                 parts + 1, operand_count(constant) - 1, "",
                                                 LLVMGEPGetNoWrapFlags(constant));
        else if (operand_count(constant) == 1)
            result = ir_cast(opcode, opaque(parts[0]), type_of(constant));
        else if (opcode >= LLVMAdd && opcode <= LLVMXor)
            result = ir_binary(opcode, opaque(parts[0]), parts[1]);
        else if (opcode == LLVMExtractElement)
            result = LLVMBuildExtractElement(builder(), opaque(parts[0]), parts[1], "");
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
