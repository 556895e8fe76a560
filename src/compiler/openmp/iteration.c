/* In a form with a cell for each iteration, makes the iteration the cell's position. `collapse` divides it to find each
 * loop's counter, so the launch makes those divisors the space's width and area, and the quotients are positions:
 *
 *     i = k / n; j = k % n;   =>   i = y; j = x;          in a space that is n wide
 *
 * A pointer that is only ever indexed by the iteration becomes a per-cell parameter, so that regions can be fused. */
#include "analysis/address.h"
#include "openmp/openmp.h"

#include <nam/space.h>

/* The iteration is below 2^31, so no cast changes it, or a part of it. */
static bool is_cast_of(Value value, Value number) {
    while (value != number && LLVMIsACastInst(value) && is_integer(type_of(operand(value, 0))) &&
           bits_of(type_of(value)) >= 32)
        value = operand(value, 0);
    return value == number;
}

/* ---- Per-cell parameters ---- */

/* The size of the element that an address lies in, or 0 unless it is the iteration's own. */
static uint64_t own_element(Value access, Value iteration) {
    AddressSum sum = sum_of_address(address_of(access));
    if (sum.terms.count != 1 || !is_cast_of(sum.terms.at[0].index, iteration)) return 0;
    int64_t size = sum.terms.at[0].scale;
    return sum.offset >= 0 && sum.offset + (int64_t)stored_size(accessed_type(access)) <= size ? (uint64_t)size : 0;
}

static bool find_accesses(Value pointer, ValueList *accesses) {
    EACH_USER(user, pointer) {
        bool is_own = is_plain_access(user) && (LLVMIsALoadInst(user) || operand(user, 0) != pointer);
        if (is_own) PUSH(*accesses, user);
        if (!is_own && (opcode_of(user) != LLVMGetElementPtr || !find_accesses(user, accesses))) return false;
    }
    return true;
}

/* Returns the element's size if it has made the parameter the address of that element; else 0. */
static uint64_t make_per_cell(Value parameter, Value iteration) {
    ValueList accesses = {0};
    if (!find_accesses(parameter, &accesses) || !accesses.count) return 0;
    uint64_t size = own_element(accesses.at[0], iteration);
    EACH(access, accesses)
        if (own_element(*access, iteration) != size) return 0;
    for (size_t i = 0; size && i < accesses.count; i++) {
        Value access = accesses.at[i];
        insert_before(access);
        LLVMSetOperand(access, address_index(access),
                       ir_offset_by(parameter, sum_of_address(address_of(access)).offset));
    }
    return size;
}

/* ---- Collapsed loops ---- */

static bool divides(Value instruction, Value number) {
    return is_division(instruction) && is_cast_of(operand(instruction, 0), number);
}

/* A divisor of `number` that the launch knows, or NULL. */
static Value find_divisor(Value function, Value number) {
    EACH_IN_FUNCTION(each, function)
        if (divides(each, number) && !is_small_divisor(operand(each, 1)) && launch_expression(operand(each, 1)))
            return operand(each, 1);
    return NULL;
}

static void divide(Value function, Value number, Value divisor, Value quotient, Value remainder) {
    EACH_IN_FUNCTION(each, function) {
        if (!divides(each, number) || operand(each, 1) != divisor) continue;
        insert_before(each);
        replace(each, ir_resize(is_remainder(each) ? remainder : quotient, type_of(each)));
    }
}

static Value build_index(Value low, Value size, Value high) { return ir_add(low, ir_mul(size, high)); }

#define POSITION(field) ir_space_field(offsetof(nam_space, field))

/* Returns the iteration, in terms of the position. */
static Value split_into_axes(Kernel *form, Value iteration) {
    Value function = region_of(form), outer = find_divisor(function, iteration);
    insert_before(iteration);
    Value x = POSITION(x), y = POSITION(y), z = POSITION(z), width = POSITION(size_x), height = POSITION(size_y);
    Value high = ir_freeze(z), low = ir_freeze(x); /* these stand in until it is known how many axes there are */
    if (outer) divide(function, iteration, outer, high, low);
    Value inner = outer ? find_divisor(function, low) : NULL;
    if (inner) divide(function, low, inner, y, x);
    if (outer) measure(form, inner ? NAM_OMP_LAYER : NAM_OMP_ROW, outer);
    if (inner) measure(form, NAM_OMP_ROW, inner);
    insert_before(iteration);
    replace(high, inner ? z : y);
    replace(low, inner ? build_index(x, width, y) : x);
    return inner ? build_index(x, width, build_index(y, height, z)) : outer ? build_index(x, width, y) : x;
}

void split_iteration(Kernel *form) {
    Value function = region_of(form);
    ValueList calls = calls_to(form->module, INTRINSIC_ITERATION);
    form->form->element_sizes = NEW_ARRAY(uint64_t, LLVMCountParams(function));
    if (!calls.count) return;

    hoist_static_allocas(function);
    Value iteration = ir_call_to(INTRINSIC_ITERATION, NO_VALUES);
    EACH(call, calls) replace(*call, iteration);
    for (unsigned i = FIRST_PARAMETER; has_flags(form, NAM_OMP_APART) && i < LLVMCountParams(function); i++)
        if (is_pointer(type_of(LLVMGetParam(function, i))))
            form->form->element_sizes[i] = make_per_cell(LLVMGetParam(function, i), iteration);
    replace(iteration, split_into_axes(form, iteration));
    simplify_region(form);
}
