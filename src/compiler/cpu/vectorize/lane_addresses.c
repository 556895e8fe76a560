/* Rematerialisation of one lane's address, for accesses that run lane by lane. An address is cheaper to compute again
 * than to extract from a vector of 64-bit lanes. Much of it is then the same for several lanes, but for a constant:
 * with `i` stepping by one from a multiple of 16, the lanes of `a[i / 8 * n + i % 8]` need two pointers. */
#include "cpu/vectorize/gang_builder.h"

#include "analysis/address.h"

/* The most instructions to repeat for each lane. */
enum { MOST_STEPS = 12 };

/* `base` plus `offset`, in the type's own arithmetic. The lowest `zeros` bits of the base are 0. */
typedef struct {
    Value base;
    uint64_t offset;
    unsigned zeros;
} Sum;

typedef struct {
    GangBuilder *g;
    Value access;
    Map *spilled; /* for this access, by all its lanes */
    unsigned lane;
} Lane;

static bool is_step(Value value) {
    int64_t number;
    if (bits_of(type_of(value)) > 64 || type_of(value) == i1) return false;
    switch (opcode_of(value)) {
    case LLVMGetElementPtr:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
    case LLVMAdd:
    case LLVMMul: return true;
    case LLVMOr: return LLVMGetIsDisjoint(value);
    case LLVMShl:
    case LLVMLShr: return integer_constant(operand(value, 1), &number) && (uint64_t)number < bits_of(type_of(value));
    case LLVMAnd: return integer_constant(operand(value, 1), &number);
    default: return false;
    }
}

static int count_steps(const GangShapes *shapes, Value value, int steps) {
    if (is_exact(shapes, value) && bits_of(type_of(value)) <= 64) return steps;
    if (!is_step(value) || steps >= MOST_STEPS) return MOST_STEPS + 1;
    steps++;
    for (unsigned i = 0; i < operand_count(value); i++) steps = count_steps(shapes, operand(value, i), steps);
    return steps;
}

bool is_rematerializable(const GangShapes *shapes, Value value) { return count_steps(shapes, value, 0) <= MOST_STEPS; }

static Value total(Sum sum) { return sum.offset ? add_offset(sum.base, ir_i64((int64_t)sum.offset)) : sum.base; }

/* Leaves an offset that has no bit in common with the base, nor its sign. Bitwise operations can take the two apart. */
static Sum separate(Sum sum) {
    sum.zeros = MIN(sum.zeros, bits_of(type_of(sum.base)) - 1);
    uint64_t low = sum.offset & ((UINT64_C(1) << sum.zeros) - 1);
    return (Sum){total((Sum){sum.base, sum.offset - low, 0}), low, sum.zeros};
}

/* Whether a load would give the same value just before `access`. If another lane's access changed the value in
 * between, the two cells would race; but not in tile memory, where a plain load may stand for an atomic one. */
static bool can_load_again(const Kernel *nam, Value load, Value access) {
    if (block_of(load) != block_of(access)) return false;
    if (may_write(access) && !is_in_argument(nam, address_of(load))) return false;
    for (Value between = load; between != access; between = LLVMGetNextInstruction(between))
        if (may_write(between)) return false;
    return true;
}

static Sum sum_of(const Lane *at, Value value);

static Value through_memory(const Lane *at, Value value) {
    MapValue *slot = map_at(at->spilled, value);
    if (!slot->pointer) slot->pointer = spill_value(at->g, (unsigned)at->spilled->count, value);
    return lane_of(at->g, value, slot->pointer, ir_i64(at->lane));
}

/* A load is faster than taking an integer out of a vector, and far faster on AMD's processors if it is an index for
 * updates. */
static Value extract(const Lane *at, Value value) {
    const GangShapes *shapes = at->g->shapes;
    if (is_float(type_of(value))) return ir_lane(vector_of(at->g, value), at->lane);
    bool loads = LLVMIsALoadInst(value) && is_integer(type_of(value)) && is_contiguous(shapes, value) &&
                 is_exact(shapes, address_of(value)) && can_load_again(&shapes->code->nam, value, at->access);
    if (!loads) return through_memory(at, value);
    Value address = total(sum_of(at, address_of(value))), copy = ir_clone(value);
    LLVMSetOperand(copy, 0, address);
    return copy;
}

static Sum sum_of_pointer(const Lane *at, Value step) {
    AddressSum parts = sum_of_operands(step);
    Sum sum = sum_of(at, parts.base);
    sum.offset += (uint64_t)parts.offset;
    EACH(term, parts.terms) {
        Sum index = sum_of(at, term->index);
        if (type_of(term->index) != i64) index = separate(index);
        sum.base = LLVMBuildGEP2(builder(), LLVMArrayType2(i8, (uint64_t)term->scale), sum.base, &index.base, 1, "");
        sum.offset += index.offset * (uint64_t)term->scale;
    }
    return (Sum){sum.base, sum.offset, 0};
}

static Sum sum_of_arithmetic(const Lane *at, Value step) {
    LLVMOpcode opcode = opcode_of(step);
    Sum a = sum_of(at, operand(step, 0));
    if (opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMLShr || opcode == LLVMAnd) a = separate(a);
    if (LLVMIsACastInst(step)) return (Sum){ir_cast(opcode, a.base, type_of(step)), a.offset, a.zeros};
    Sum b = sum_of(at, operand(step, 1));
    if (opcode == LLVMAdd || opcode == LLVMOr)
        return (Sum){ir_add(a.base, b.base), a.offset + b.offset, MIN(a.zeros, b.zeros)};
    int64_t constant;
    if (!integer_constant(operand(step, 1), &constant)) return (Sum){ir_mul(total(a), total(b)), 0, 0};
    uint64_t number = (uint64_t)constant;
    Value base = ir_binary(opcode, a.base, operand(step, 1));
    switch (opcode) {
    case LLVMMul: return (Sum){base, a.offset * number, a.zeros + b.zeros};
    case LLVMShl: return (Sum){base, a.offset << number, a.zeros + (unsigned)number};
    case LLVMLShr: return (Sum){base, a.offset >> number, a.zeros - MIN(a.zeros, (unsigned)number)};
    default: return (Sum){base, a.offset & number, MAX(a.zeros, b.zeros)};
    }
}

static Sum sum_of(const Lane *at, Value value) {
    const GangShapes *shapes = at->g->shapes;
    if (is_exact(shapes, value))
        return (Sum){scalar_of(at->g, value), (uint64_t)shape_of(shapes, value).stride * at->lane,
                     first_lane_zeros(shapes, value)};
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMGetElementPtr) return sum_of_pointer(at, value);
    bool extends = (opcode == LLVMZExt || opcode == LLVMSExt) && is_step(value);
    return extends || is_rematerializable(shapes, value) ? sum_of_arithmetic(at, value)
                                                         : (Sum){extract(at, value), 0, 0};
}

Value scalar_lane(GangBuilder *g, Value access, Map *spilled, Value value, unsigned lane) {
    return total(sum_of(&(Lane){g, access, spilled, lane}, value));
}
