/* Lays out the constants that a variant reads at run time, as the bytes that the runtime uploads. */
#include "gpu/lower/placement.h"

#include "analysis/address.h"
#include "ir/constants.h"

#include <string.h>

/* A constant expression's value: a number, plus so many times the address of the constant data. */
typedef struct {
    uint64_t number;
    int bases;
} LinearValue;

static LinearValue evaluate(Value expression, const Map *offsets) {
    if (LLVMIsAGlobalVariable(expression)) return (LinearValue){map_get(offsets, expression).number, 1};
    if (!LLVMIsAConstantExpr(expression)) return (LinearValue){constant_bits(expression), 0};
    LLVMOpcode opcode = opcode_of(expression);
    LinearValue a = evaluate(operand(expression, 0), offsets);
    if (opcode == LLVMGetElementPtr && !sum_of_step(expression).terms.count)
        return (LinearValue){a.number + (uint64_t)sum_of_step(expression).offset, a.bases};
    if (operand_count(expression) == 1) return a;
    if (opcode != LLVMAdd && opcode != LLVMSub) bug_at(expression, "constant data that no linker could fill in");
    LinearValue b = evaluate(operand(expression, 1), offsets);
    return opcode == LLVMAdd ? (LinearValue){a.number + b.number, a.bases + b.bases}
                             : (LinearValue){a.number - b.number, a.bases - b.bases};
}

static void fill_in(Variant *code, const AddressUse *use, const Map *offsets) {
    LinearValue value = evaluate(use->expression, offsets);
    uint64_t size = stored_size(type_of(use->expression));
    if (size > 8 || (value.bases && (value.bases != 1 || size != 8)))
        bug_at(use->expression, "a truncated address in constant data");
    memcpy(code->constants.at + use->offset, &value.number, size);
    if (value.bases) PUSH(code->relocations, (uint32_t)use->offset);
}

void lay_out_constants(Variant *code, Map *offsets) {
    Map seen = {0};
    ValueList constants = {0};
    EACH_IN_MODULE(use, code->nam.module) {
        Value global = exposed_global(use);
        if (global && LLVMIsGlobalConstant(global) && !is_argument_buffer(global))
            find_globals(global, true, &seen, &constants);
    }
    uint64_t size = 0;
    EACH(constant, constants) {
        Type type = LLVMGlobalGetValueType(*constant);
        size = round_up(size, MAX(LLVMGetAlignment(*constant), align_of(type)));
        map_at(offsets, *constant)->number = size;
        size += size_of(type);
    }
    if (!constants.count) return;

    size = round_up(size + 1, 16);
    code->constants = (Buffer){pool_alloc(size), size, size};
    AddressUseList addresses = {0};
    EACH(constant, constants)
        write_constant(LLVMGetInitializer(*constant), (unsigned char *)code->constants.at,
                       map_get(offsets, *constant).number, &addresses);
    EACH(use, addresses) fill_in(code, use, offsets);
}
