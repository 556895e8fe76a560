/* Type inference for parts: kinds flow from the operations on parts, backwards through phis and selects. */
#include "analysis/fragments.h"

#include <nam/matrix.h>

uint32_t kind_of_result(Value operation) {
    switch (intrinsic_of(operation)) {
    case INTRINSIC_PART_LOAD:
    case INTRINSIC_PART_FILL:
    case INTRINSIC_PART_SET: return kind_named_by(operation);
    case INTRINSIC_PART_PRODUCT: return NAM_AS_C_ + (uint32_t)NAM_SUM_OF_(kind_named_by(operation));
    default: return 0;
    }
}

uint32_t kind_of_operand(Value operation, unsigned index) {
    switch (intrinsic_of(operation)) {
    case INTRINSIC_PART_STORE: return index == PART_STORED ? kind_named_by(operation) : 0;
    case INTRINSIC_PART_GET:
    case INTRINSIC_PART_SET: return index ? 0 : kind_named_by(operation);
    case INTRINSIC_PART_PRODUCT:
        return index < 2 ? kind_named_by(operation) + index * NAM_AS_B_ : index == 2 ? kind_of_result(operation) : 0;
    default: return 0;
    }
}

static bool passes_on(Value user, unsigned index) { return LLVMIsAPHINode(user) || (LLVMIsASelectInst(user) && index); }

/* Gives a value a kind, and with it all that it may be a copy of. */
static bool require_kind(Map *kinds, Value first, uint32_t kind) {
    for (ValueList pending = VALUES(first); pending.count;) {
        Value value = POP(pending);
        if (LLVMIsUndef(value) || LLVMIsNull(value) || map_get(kinds, value).number == kind) continue;
        if (map_get(kinds, value).number || !(LLVMIsAPHINode(value) || LLVMIsASelectInst(value))) return false;
        map_at(kinds, value)->number = kind;
        for (unsigned i = 0; i < operand_count(value); i++)
            if (passes_on(value, i)) PUSH(pending, operand(value, i));
    }
    return true;
}

static bool has_constant_kind(Value operation) {
    return LLVMIsAConstantInt(operand(operation, LLVMGetNumArgOperands(operation) - 1)) &&
           (!is_part_access(operation) || LLVMIsAConstantInt(operand(operation, PART_IS_TRANSPOSED)));
}

static bool uses_parts_as_such(const Map *kinds, Value user) {
    for (unsigned i = 0; i < operand_count(user); i++) {
        size_t expected = passes_on(user, i) ? map_get(kinds, user).number : kind_of_operand(user, i);
        if (map_get(kinds, operand(user, i)).number && !expected) return false;
    }
    return true;
}

bool find_parts(Module module, Map *kinds) {
    ValueList operations = {0};
    EACH_IN_MODULE(operation, module) {
        if (!is_part_operation(operation)) continue;
        if (!has_constant_kind(operation)) return false;
        map_at(kinds, operation)->number = kind_of_result(operation);
        PUSH(operations, operation);
    }
    EACH(operation, operations) {
        for (unsigned i = 0; i < LLVMGetNumArgOperands(*operation); i++) {
            uint32_t kind = kind_of_operand(*operation, i);
            if (kind && !require_kind(kinds, operand(*operation, i), kind)) return false;
        }
    }
    EACH_IN_MODULE(user, module)
        if (!uses_parts_as_such(kinds, user)) return false;
    return true;
}
