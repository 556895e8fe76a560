/* Takes getelementptr apart, and finds the known low zero bits of integers and pointers. */
#include "analysis/address.h"

#include "ir/build.h"
enum { MAX_ALIGN = 16, MAX_DEPTH = 8 };

static int64_t wrapping_product(int64_t a, int64_t b) { return (int64_t)((uint64_t)a * (uint64_t)b); }

/* With `peels`, constant factors of a 64-bit index move into the scale, where they show the stride. */
static void add_term(AddressSum *sum, Value index, int64_t scale, bool peels) {
    int64_t number;
    LLVMOpcode opcode = peels && type_of(index) == i64 ? opcode_of(index) : 0;
    if (integer_constant(index, &number))
        sum->offset = (int64_t)((uint64_t)sum->offset + (uint64_t)wrapping_product(number, scale));
    else if (opcode == LLVMMul && integer_constant(operand(index, 1), &number))
        add_term(sum, operand(index, 0), wrapping_product(scale, number), true);
    else if (opcode == LLVMShl && integer_constant(operand(index, 1), &number) && (uint64_t)number < 32)
        add_term(sum, operand(index, 0), wrapping_product(scale, (int64_t)1 << number), true);
    else if (scale)
        PUSH(sum->terms, (AddressTerm){index, scale});
}

static void add_step(AddressSum *sum, Value step, bool peels) {
    Type type = LLVMGetGEPSourceElementType(step);
    sum->base = operand(step, 0);
    for (unsigned i = 1; i < operand_count(step); i++) {
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned member = (unsigned)constant_operand(step, i);
            sum->offset += (int64_t)member_offset(type, member);
            type = member_type(type, member);
            continue;
        }
        if (i > 1) type = LLVMGetElementType(type);
        add_term(sum, operand(step, i), (int64_t)size_of(type), peels);
    }
}

AddressSum sum_of_step(Value step) {
    AddressSum sum = {0};
    add_step(&sum, step, true);
    return sum;
}

AddressSum sum_of_operands(Value step) {
    AddressSum sum = {0};
    add_step(&sum, step, false);
    return sum;
}

AddressSum sum_of_address(Value pointer) {
    AddressSum sum = {.base = pointer};
    while (opcode_of(sum.base) == LLVMGetElementPtr && is_pointer(type_of(sum.base))) add_step(&sum, sum.base, true);
    if (opcode_of(sum.base) == LLVMFreeze && LLVMIsAGlobalVariable(operand(sum.base, 0)))
        sum.base = operand(sum.base, 0);
    return sum;
}

Value build_offset(AddressSum sum) {
    Value bytes = ir_i64(sum.offset);
    EACH(term, sum.terms) bytes = ir_add(ir_mul(ir_resize_signed(term->index, i64), ir_i64(term->scale)), bytes);
    return bytes;
}

static void derive(Derivation *found, Value pointer, Map *seen) {
    if (!set_add(seen, pointer)) return;
    AddressSum step = sum_of_address(pointer);
    if (step.base != pointer) {
        PUSH(found->steps, step);
        derive(found, step.base, seen);
    } else if (LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer)) {
        for (unsigned i = LLVMIsASelectInst(pointer) ? 1 : 0; i < operand_count(pointer); i++)
            derive(found, operand(pointer, i), seen);
    } else {
        PUSH(found->roots, pointer);
    }
}

Derivation derivation_of(Value pointer) {
    Derivation found = {0};
    derive(&found, pointer, &(Map){0});
    return found;
}

unsigned align_at(unsigned align, int64_t offset) {
    uint64_t bits = (uint64_t)offset | align;
    return (unsigned)(bits & -bits);
}

const PointerSlot *slot_at_offset(const Kernel *nam, int64_t offset) {
    EACH(slot, nam->signature->slots)
        if (slot->offset == offset) return slot;
    return NULL;
}

const PointerSlot *loaded_slot(const Kernel *nam, Value value) {
    if (!LLVMIsALoadInst(value) || !LLVMIsAConstant(address_of(value))) return NULL;
    AddressSum from = sum_of_address(address_of(value));
    if (!is_argument_buffer(from.base) || from.terms.count) return NULL;
    return slot_at_offset(nam, from.offset);
}

/* The largest power of two, up to MAX_ALIGN, that is known to divide an integer. `assumed` is a phi being proved. */
static unsigned known_factor(Value number, Value assumed, int depth) {
    int64_t constant;
    if (integer_constant(number, &constant)) return align_at(MAX_ALIGN, constant);
    if (number == assumed) return MAX_ALIGN;
    if (depth == MAX_DEPTH || !LLVMIsAInstruction(number)) return 1;
    unsigned factor = MAX_ALIGN, first = 0;
    switch (opcode_of(number)) {
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc: return known_factor(operand(number, 0), assumed, depth + 1);
    case LLVMShl:
        if (!integer_constant(operand(number, 1), &constant)) constant = 0;
        factor = known_factor(operand(number, 0), assumed, depth + 1) << MIN((uint64_t)constant, 4);
        return MIN(MAX_ALIGN, factor);
    case LLVMMul:
    case LLVMAnd: {
        unsigned a = known_factor(operand(number, 0), assumed, depth + 1);
        unsigned b = known_factor(operand(number, 1), assumed, depth + 1);
        return opcode_of(number) == LLVMAnd ? MAX(a, b) : MIN(MAX_ALIGN, a * b);
    }
    case LLVMPHI:
        if (operand_count(number) > 2) return 1;
        assumed = number;
        break;
    case LLVMSelect: first = 1; break;
    case LLVMAdd:
    case LLVMSub:
    case LLVMOr:
    case LLVMXor: break;
    default: return 1;
    }
    for (unsigned i = first; i < operand_count(number); i++)
        factor = align_at(factor, known_factor(operand(number, i), assumed, depth + 1));
    return factor;
}

unsigned known_multiple(Value number) { return known_factor(number, NULL, 0); }

static bool derives_pointer(Value value) {
    LLVMOpcode opcode = opcode_of(value);
    return is_pointer(type_of(value)) && (opcode == LLVMGetElementPtr || opcode == LLVMPHI || opcode == LLVMSelect);
}

static unsigned derived_alignment(const AlignmentRules *rules, const Map *alignments, Value pointer) {
    unsigned align = MAX_ALIGN;
    if (rules->trusts_sections && LLVMIsAInstruction(pointer) && has_flag(pointer, SECTION_OFFSET_FLAG)) return align;
    if (opcode_of(pointer) == LLVMGetElementPtr) {
        AddressSum sum = sum_of_step(pointer);
        align = align_at(proven_alignment(rules, alignments, sum.base), sum.offset);
        EACH(term, sum.terms) align = align_at(align, wrapping_product(term->scale, known_multiple(term->index)));
        return align;
    }
    for (unsigned i = opcode_of(pointer) == LLVMSelect; i < operand_count(pointer); i++)
        align = align_at(align, proven_alignment(rules, alignments, operand(pointer, i)));
    return align;
}

unsigned proven_alignment(const AlignmentRules *rules, const Map *alignments, Value pointer) {
    if (derives_pointer(pointer)) {
        if (LLVMIsAConstant(pointer)) return derived_alignment(rules, alignments, pointer);
        unsigned known = (unsigned)map_get(alignments, pointer).number;
        return known ? known : MAX_ALIGN;
    }
    if (LLVMIsAAllocaInst(pointer) || LLVMIsAGlobalVariable(pointer))
        return align_at(MAX_ALIGN, MAX(1, LLVMGetAlignment(pointer)));
    if (LLVMIsUndef(pointer) || LLVMIsNull(pointer) || is_call_to(pointer, INTRINSIC_SCRATCH)) return MAX_ALIGN;
    unsigned passed = rules->passed ? (unsigned)map_get(rules->passed, pointer).number : 0;
    if (passed) return passed;
    const PointerSlot *slot = loaded_slot(rules->nam, pointer);
    if (!slot) return rules->unknown_align;
    return align_at(MAX_ALIGN, (int64_t)MAX(slot->element_align, rules->slot_align));
}

/* Starts from MAX_ALIGN and only ever lowers it, so that a pointer that steps through a loop keeps its alignment. */
Map find_alignments(const AlignmentRules *rules, Value function) {
    Map alignments = {0};
    for (bool changed = true; changed;) {
        changed = false;
        EACH_IN_FUNCTION(instruction, function) {
            if (!derives_pointer(instruction)) continue;
            unsigned align = derived_alignment(rules, &alignments, instruction);
            if (align >= proven_alignment(rules, &alignments, instruction)) continue;
            map_at(&alignments, instruction)->number = align;
            changed = true;
        }
    }
    return alignments;
}
