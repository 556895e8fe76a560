/* Idiom recognition for dot products of packed bytes, which GPUs have as one instruction.
 *
 *     s + (int8_t)a * (int8_t)b + ... + (int8_t)(a >> 24) * (int8_t)(b >> 24)   =>   s + nam.byte_dot(a, b)
 *
 * It asks where each bit of a factor comes from, so the spelling does not matter. A factor may also be a narrower field
 * of its byte, such as a nibble. By now loads of neighbouring bytes have become loads of words. */
#include "gpu/variant.h"

#include "ir/build.h"
#include "ir/llvm_passes.h"

enum { LANES = 4, DEEPEST = 12, MOST_TERMS = 256 };

/* A bit of a value, or a zero if there is no value. */
typedef struct {
    Value value;
    unsigned place;
} Bit;

static Bit source_of(Value value, unsigned place, int depth) {
    int64_t number;
    LLVMOpcode opcode = depth < DEEPEST ? opcode_of(value) : 0;
    unsigned width = bits_of(type_of(value));
    if (opcode == LLVMTrunc || opcode == LLVMZExt) {
        Value from = operand(value, 0);
        return place < bits_of(type_of(from)) ? source_of(from, place, depth + 1) : (Bit){0};
    }
    if (!opcode || !LLVMIsABinaryOperator(value) || !integer_constant(operand(value, 1), &number))
        return (Bit){value, place};
    if (opcode == LLVMAnd) return number >> place & 1 ? source_of(operand(value, 0), place, depth + 1) : (Bit){0};
    if ((opcode != LLVMShl && opcode != LLVMLShr && opcode != LLVMAShr) || (uint64_t)number >= width)
        return (Bit){value, place};
    int64_t from = opcode == LLVMShl ? place - number : place + number;
    if (opcode == LLVMAShr) from = MIN(from, width - 1);
    return (uint64_t)from < width ? source_of(operand(value, 0), (unsigned)from, depth + 1) : (Bit){0};
}

/* Byte number `lane` of the low word of `whole >> shift`, under a mask. */
typedef struct {
    Value whole;
    unsigned shift, lane;
    uint32_t mask;
    bool is_signed;
} Byte;

static bool is_same_bit(Bit a, Bit b) { return a.value == b.value && a.place == b.place; }

/* `whole` is NULL if the factor is no such byte. */
static Byte byte_of(Value factor) {
    Bit lowest = source_of(factor, 0, 0), sign = source_of(factor, 7, 0), fill = source_of(factor, 8, 0);
    if (!lowest.value || bits_of(type_of(lowest.value)) < 32 || (fill.value && !is_same_bit(fill, sign)))
        return (Byte){0};
    unsigned lane = lowest.place % 32 / 8;
    Byte found = {lowest.value, lowest.place - 8 * lane, lane, .is_signed = fill.value};
    for (unsigned place = 0; place < 32; place++) {
        Bit bit = source_of(factor, place, 0), expected = place < 8 ? (Bit){lowest.value, lowest.place + place} : fill;
        if (!is_same_bit(bit, expected) && (place >= 8 || bit.value)) return (Byte){0};
        if (place < 8 && bit.value) found.mask |= 1u << place;
    }
    return found;
}

/* A term of a sum, and its factors if it is a product of bytes in one lane. */
typedef struct {
    Value value;
    Byte a, b;
} Term;

typedef LIST(Term) Terms;

static bool is_inner_sum(Value value, Value user) {
    return opcode_of(value) == LLVMAdd && opcode_of(user) == LLVMAdd && LLVMIsAInstruction(value) &&
           block_of(value) == block_of(user) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

static Term term_of(Value value) {
    if (opcode_of(value) != LLVMMul) return (Term){.value = value};
    Byte a = byte_of(operand(value, 0)), b = byte_of(operand(value, 1));
    return a.whole && b.whole && a.lane == b.lane ? (Term){value, a, b} : (Term){.value = value};
}

/* Empty if there are too many. */
static Terms terms_of(Value sum) {
    Terms terms = {0};
    for (ValueList pending = VALUES(sum); pending.count;) {
        Value user = POP(pending);
        for (unsigned i = 0; i < 2; i++) {
            if (is_inner_sum(operand(user, i), user))
                PUSH(pending, operand(user, i));
            else
                PUSH(terms, term_of(operand(user, i)));
        }
        if (terms.count > MOST_TERMS) return (Terms){0};
    }
    return terms;
}

static bool is_same_word(Byte a, Byte b) {
    return a.whole == b.whole && a.shift == b.shift && a.is_signed == b.is_signed;
}

/* Finds a term for each lane of the first one's words, and turns each so that its factors are in the same order. */
static bool find_lanes(Terms terms, Term first, Term *lanes[LANES]) {
    unsigned count = 0;
    EACH(term, terms) {
        if (!term->a.whole || lanes[term->a.lane]) continue;
        if (!is_same_word(term->a, first.a)) *term = (Term){term->value, term->b, term->a};
        if (is_same_word(term->a, first.a) && is_same_word(term->b, first.b)) lanes[term->a.lane] = term, count++;
    }
    return count == LANES;
}

static Value word_of(Byte byte, uint32_t mask) {
    return ir_and(ir_resize(ir_lshr(byte.whole, byte.shift), i32), ir_i32(mask));
}

/* Returns the dot product, and empties the terms that it replaces. SPIR-V wants a signed word first. */
static Value build_dot(Term *lanes[LANES]) {
    Byte a = lanes[0]->a, b = lanes[0]->b;
    uint32_t masks[2] = {0};
    for (unsigned lane = 0; lane < LANES; lane++) {
        masks[0] |= lanes[lane]->a.mask << 8 * lane, masks[1] |= lanes[lane]->b.mask << 8 * lane;
        *lanes[lane] = (Term){0};
    }
    Value words[] = {word_of(a, masks[0]), word_of(b, masks[1])};
    return ir_call_to(INTRINSIC_BYTE_DOT,
                      VALUES(words[b.is_signed], words[!b.is_signed], ir_i32(a.is_signed + b.is_signed)));
}

static bool pack_sum(Value sum) {
    Terms terms = terms_of(sum);
    ValueList dots = {0};
    insert_before(sum);
    EACH(term, terms) {
        Term *lanes[LANES] = {0};
        if (term->a.whole && find_lanes(terms, *term, lanes)) PUSH(dots, build_dot(lanes));
    }
    if (!dots.count) return false;
    Value total = ir_i32(0);
    EACH(term, terms)
        if (term->value) total = ir_add(total, term->value);
    EACH(dot, dots) total = ir_add(total, *dot);
    replace(sum, total);
    return true;
}

void pack_byte_dots(Kernel *nam) {
    bool has_changed = false;
    EACH_IN_MODULE(sum, nam->module) {
        if (opcode_of(sum) != LLVMAdd || type_of(sum) != i32 || !LLVMGetFirstUse(sum)) continue;
        if (!is_inner_sum(sum, LLVMGetUser(LLVMGetFirstUse(sum)))) has_changed |= pack_sum(sum);
    }
    if (has_changed) run_llvm(nam->module, "function(instsimplify,adce)");
}
