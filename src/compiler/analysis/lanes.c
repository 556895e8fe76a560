/* Classifies integers by the expressions that make them; see lanes.h. */
#include "analysis/lanes.h"

#include "analysis/address.h"

#include <nam/space.h>

enum { MAX_DEPTH = 12, WIDEST_SUBGROUP = 64 };

typedef enum {
    OTHER,
    SIZE,        /* the subgroup's size */
    MASK,        /* that, less 1 */
    MULTIPLE,    /* a multiple of the size, and the same in all lanes */
    CONSECUTIVE, /* such a multiple plus the lane */
} Form;

int64_t space_field(Value value) {
    if (!LLVMIsALoadInst(value) || type_of(value) != i64) return -1;
    AddressSum field = sum_of_address(address_of(value));
    return is_call_to(field.base, INTRINSIC_SPACE) && !field.terms.count ? field.offset : -1;
}

static bool is_multiple(Form form) { return form == SIZE || form == MULTIPLE; }

static bool is_number(Value value, int64_t wanted) {
    int64_t number;
    return integer_constant(value, &number) && number == wanted;
}

static Form form_of_leaf(Value value) {
    int64_t number, field = space_field(value);
    if (integer_constant(value, &number)) return number % WIDEST_SUBGROUP ? OTHER : MULTIPLE;
    if (field == offsetof(nam_space, x) || field == offsetof(nam_space, cell_x)) return CONSECUTIVE;
    if (field == offsetof(nam_space, tile_size_x)) return MULTIPLE;
    return is_call_to(value, INTRINSIC_SUBGROUP_SIZE) ? SIZE : OTHER;
}

static Form form_of(const DivergenceInfo *info, Value value, int depth);

/* Of a binary operation, with the operands' forms in this order. */
static Form combined_form(const DivergenceInfo *info, Value value, Form a, Form b, Value second) {
    switch (opcode_of(value)) {
    case LLVMAdd:
        if (a == SIZE && is_number(second, -1)) return MASK;
        return !is_multiple(b) ? OTHER : a == CONSECUTIVE ? a : is_multiple(a) ? MULTIPLE : OTHER;
    case LLVMSub:
        if (a == SIZE && is_number(second, 1)) return MASK;
        return (a == CONSECUTIVE && b == CONSECUTIVE) || (is_multiple(a) && is_multiple(b)) ? MULTIPLE : OTHER;
    case LLVMMul:
    case LLVMShl: return is_multiple(a) && !is_divergent(info, second) ? MULTIPLE : OTHER;
    case LLVMXor: return a == MASK && is_number(second, -1) ? MULTIPLE : OTHER;
    case LLVMAnd: return a != CONSECUTIVE ? OTHER : b == MASK ? CONSECUTIVE : is_multiple(b) ? MULTIPLE : OTHER;
    case LLVMURem:
    case LLVMSRem: return a == CONSECUTIVE && is_multiple(b) ? CONSECUTIVE : OTHER;
    default: return OTHER;
    }
}

static Form form_of(const DivergenceInfo *info, Value value, int depth) {
    if (depth == MAX_DEPTH) return OTHER;
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMZExt || opcode == LLVMSExt || (opcode == LLVMTrunc && bits_of(type_of(value)) >= 32))
        return form_of(info, operand(value, 0), depth + 1);
    if (!LLVMIsABinaryOperator(value)) return form_of_leaf(value);
    Value first = operand(value, 0), second = operand(value, 1);
    Form a = form_of(info, first, depth + 1), b = form_of(info, second, depth + 1);
    Form form = combined_form(info, value, a, b, second);
    bool commutes = opcode == LLVMAdd || opcode == LLVMMul || opcode == LLVMAnd;
    return form == OTHER && commutes ? combined_form(info, value, b, a, first) : form;
}

/* `x < m` and `x >= m` change only at a multiple, but `x <= m` and `x > m` change just after one. */
static bool compares_with_boundary(Value comparison, Form a, Form b) {
    switch (LLVMGetICmpPredicate(comparison)) {
    case LLVMIntULT:
    case LLVMIntSLT:
    case LLVMIntUGE:
    case LLVMIntSGE: return a == CONSECUTIVE ? is_multiple(b) : a == MASK && b == CONSECUTIVE;
    case LLVMIntUGT:
    case LLVMIntSGT:
    case LLVMIntULE:
    case LLVMIntSLE: return a == CONSECUTIVE ? b == MASK : is_multiple(a) && b == CONSECUTIVE;
    default: return false;
    }
}

bool cancels_lane(const DivergenceInfo *info, Value instruction) {
    if (!LLVMIsABinaryOperator(instruction) && !LLVMIsAICmpInst(instruction)) return false;
    Form a = form_of(info, operand(instruction, 0), 0), b = form_of(info, operand(instruction, 1), 0);
    switch (opcode_of(instruction)) {
    case LLVMICmp: return compares_with_boundary(instruction, a, b);
    case LLVMUDiv:
    case LLVMSDiv: return a == CONSECUTIVE && is_multiple(b);
    default: return form_of(info, instruction, 0) == MULTIPLE;
    }
}
