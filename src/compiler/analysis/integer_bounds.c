/* Interval analysis, with 0 for every lower bound. It looks a few instructions back, as a driver's own does. */
#include "analysis/integer_bounds.h"

enum { MOST_DEPTH = 7, MOST_INCOMING = 3 };

__extension__ typedef unsigned __int128 Bound;

static uint64_t bound_of(Value x, int depth);

static uint64_t fill_below(uint64_t x) { return x ? UINT64_MAX >> __builtin_clzll(x) : 0; }

static uint64_t constant_or(Value x, uint64_t otherwise) {
    return LLVMIsAConstantInt(x) ? LLVMConstIntGetZExtValue(x) : otherwise;
}

static uint64_t largest_among(Value x, unsigned first, int depth) {
    uint64_t most = 0;
    for (unsigned i = first; i < operand_count(x); i++) {
        uint64_t each = bound_of(operand(x, i), depth);
        most = MAX(most, each);
    }
    return most;
}

static Bound bound_of_binary(Value x, int depth) {
    Value right = operand(x, 1);
    Bound a = bound_of(operand(x, 0), depth), b = bound_of(right, depth);
    switch (opcode_of(x)) {
    case LLVMAdd: return a + b;
    case LLVMMul: return a * b;
    case LLVMAnd: return MIN(a, b);
    case LLVMOr:
    case LLVMXor: return fill_below((uint64_t)(a | b));
    case LLVMShl: return a << MIN(b, 64);
    case LLVMLShr: return a >> MIN(constant_or(right, 0), 64);
    case LLVMUDiv: return a / MAX(constant_or(right, 1), 1);
    case LLVMURem: return MIN(a, b - 1);
    default: return UINT64_MAX;
    }
}

/* It may be too large for the type. */
static Bound bound_of_instruction(Value x, int depth) {
    if (LLVMIsABinaryOperator(x)) return bound_of_binary(x, depth);
    switch (opcode_of(x)) {
    case LLVMZExt:
    case LLVMTrunc: return bound_of(operand(x, 0), depth);
    case LLVMSExt: {
        uint64_t from = bound_of(operand(x, 0), depth);
        return from >> (bits_of(type_of(operand(x, 0))) - 1) ? UINT64_MAX : from;
    }
    case LLVMSelect: return largest_among(x, 1, depth);
    case LLVMPHI: return operand_count(x) <= MOST_INCOMING ? largest_among(x, 0, depth) : UINT64_MAX;
    default: return UINT64_MAX;
    }
}

static uint64_t bound_of(Value x, int depth) {
    uint64_t largest = UINT64_MAX >> (64 - bits_of(type_of(x)));
    if (!depth || !LLVMIsAInstruction(x)) return constant_or(x, largest);
    Bound found = bound_of_instruction(x, depth - 1);
    return (uint64_t)MIN(found, largest);
}

uint64_t upper_bound(Value x) { return bound_of(x, MOST_DEPTH); }
