/* Expands sums, and products with a single term, up to a bounded size. */
#include "analysis/polynomial.h"

#include "analysis/address.h"
#include "analysis/loops.h"
#include "analysis/speculation.h"
#include "ir/build.h"

enum { MOST_TERMS = 10, MAX_DEPTH = 24, LEVEL_SHIFT = 32 };

struct Polynomials {
    Map ranks; /* the level, and below it the position in the function. Level 0 is for constants of the dispatch. */
    Map known;
};

static size_t rank_of(const Polynomials *all, Value atom) { return map_get(&all->ranks, atom).number; }

static bool is_same_everywhere(const Polynomials *all, Value instruction) {
    Intrinsic which = intrinsic_of(instruction);
    if (which && (intrinsics[which].divergence == RESULT_DIVERGENT || which == INTRINSIC_GROUP_ID)) return false;
    for (unsigned i = 0; i < operand_count(instruction); i++)
        if (rank_of(all, operand(instruction, i)) >> LEVEL_SHIFT) return false;
    return is_speculatable(instruction);
}

Polynomials *find_polynomials(Value function) {
    Polynomials *all = NEW(Polynomials);
    LoopForest forest = find_loops(function);
    size_t position = 0;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        map_at(&all->ranks, LLVMGetParam(function, i))->number = (size_t)1 << LEVEL_SHIFT | ++position;
    EACH(node, forest.order) {
        const FlowNode *at = &forest.nodes.at[*node];
        size_t level = 1;
        for (const Loop *loop = at->loop; loop; loop = loop->parent) level++;
        if (!at->block) continue;
        EACH_INSTRUCTION(instruction, at->block) {
            size_t rank = (is_same_everywhere(all, instruction) ? 0 : level << LEVEL_SHIFT) | ++position;
            map_at(&all->ranks, instruction)->number = rank;
        }
    }
    return all;
}

bool is_dispatch_constant(Polynomials *all, const Monomial *term) {
    return !term->degree || !(rank_of(all, term->factors[term->degree - 1]) >> LEVEL_SHIFT);
}

/* Ignores the coefficients. */
static int compare(const Polynomials *all, const Monomial *a, const Monomial *b) {
    for (unsigned back = 1; back <= MIN(a->degree, b->degree); back++) {
        size_t first = rank_of(all, a->factors[a->degree - back]), second = rank_of(all, b->factors[b->degree - back]);
        if (first != second) return first < second ? -1 : 1;
    }
    return (int)a->degree - (int)b->degree;
}

Polynomial polynomial_sum(Polynomials *all, Polynomial a, Polynomial b, uint32_t factor) {
    Polynomial sum = {0};
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        int order = i == a.count ? 1 : j == b.count ? -1 : compare(all, &a.at[i], &b.at[j]);
        Monomial term = order <= 0 ? a.at[i] : b.at[j];
        term.coefficient = (order <= 0 ? a.at[i++].coefficient : 0) + (order >= 0 ? b.at[j++].coefficient * factor : 0);
        if (term.coefficient) PUSH(sum, term);
    }
    return sum;
}

bool are_equal_polynomials(Polynomial a, Polynomial b) {
    bool are_equal = a.count == b.count;
    for (size_t i = 0; are_equal && i < a.count; i++) {
        are_equal = a.at[i].coefficient == b.at[i].coefficient && a.at[i].degree == b.at[i].degree;
        for (unsigned f = 0; are_equal && f < a.at[i].degree; f++) are_equal = a.at[i].factors[f] == b.at[i].factors[f];
    }
    return are_equal;
}

static Polynomial single(Monomial term) {
    Polynomial one = {0};
    if (term.coefficient) PUSH(one, term);
    return one;
}

static Polynomial as_atom(Value value) { return single((Monomial){1, 1, {value}}); }

static Polynomial scaled(Polynomials *all, Polynomial a, uint32_t factor) {
    return polynomial_sum(all, (Polynomial){0}, a, factor);
}

/* Returns false if a degree would be too high. */
static bool multiply(Polynomials *all, Polynomial sum, Monomial by, Polynomial *product) {
    EACH(term, sum) {
        if (term->degree + by.degree > MOST_FACTORS) return false;
        Monomial merged = {term->coefficient * by.coefficient, term->degree + by.degree, {0}};
        for (unsigned i = 0, j = 0; i + j < merged.degree;) {
            Value *next = &merged.factors[i + j];
            bool takes_own =
                j == by.degree || (i < term->degree && rank_of(all, term->factors[i]) < rank_of(all, by.factors[j]));
            *next = takes_own ? term->factors[i++] : by.factors[j++];
        }
        *product = polynomial_sum(all, *product, single(merged), 1);
    }
    return true;
}

static Polynomial expand(Polynomials *all, Value value, int depth);

/* The factor of lower rank is not expanded, unless it is a single term: (y + 1) * (w + 2) has the terms of y + 1. */
static bool expand_product(Polynomials *all, Value product, int depth, Polynomial *result) {
    unsigned lower = rank_of(all, operand(product, 1)) < rank_of(all, operand(product, 0));
    Polynomial by = expand(all, operand(product, lower), depth);
    if (by.count > 1) by = as_atom(operand(product, lower));
    return !by.count || multiply(all, expand(all, operand(product, !lower), depth), by.at[0], result);
}

/* LLVM writes the extension of a 64-bit value's low half as a mask, or as two shifts. */
static bool expand_bits(Polynomials *all, Value value, int64_t constant, int depth, Polynomial *result) {
    Value first = operand(value, 0);
    int64_t up = 0;
    if (opcode_of(value) == LLVMShl && (uint64_t)constant < 64) {
        *result = scaled(all, expand(all, first, depth), (uint32_t)(UINT64_C(1) << constant));
    } else if (opcode_of(value) == LLVMAnd && ((uint32_t)constant | (known_multiple(first) - 1)) == UINT32_MAX) {
        *result = expand(all, first, depth);
    } else if (opcode_of(value) == LLVMXor && (uint32_t)constant == UINT32_MAX) {
        *result = polynomial_sum(all, single((Monomial){.coefficient = UINT32_MAX}), expand(all, first, depth), -1u);
    } else if ((opcode_of(value) == LLVMAShr || opcode_of(value) == LLVMLShr) && type_of(value) == i64 &&
               opcode_of(first) == LLVMShl && integer_constant(operand(first, 1), &up) && up <= 32 &&
               (uint64_t)constant <= (uint64_t)up) {
        *result = scaled(all, expand(all, operand(first, 0), depth), (uint32_t)(UINT64_C(1) << (up - constant)));
    } else {
        return false;
    }
    return true;
}

static bool expand_operation(Polynomials *all, Value value, int depth, Polynomial *result) {
    LLVMOpcode opcode = opcode_of(value);
    int64_t constant;
    if (opcode == LLVMMul) return expand_product(all, value, depth, result);
    if (opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(value))) {
        Polynomial a = expand(all, operand(value, 0), depth), b = expand(all, operand(value, 1), depth);
        *result = polynomial_sum(all, a, b, opcode == LLVMSub ? -1u : 1);
        return true;
    }
    if (opcode == LLVMSelect) {
        *result = expand(all, operand(value, 1), depth);
        return are_equal_polynomials(*result, expand(all, operand(value, 2), depth));
    }
    if (opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMTrunc) {
        if (bits_of(type_of(operand(value, 0))) < 32) return false;
        *result = expand(all, operand(value, 0), depth);
        return true;
    }
    return LLVMIsABinaryOperator(value) && integer_constant(operand(value, 1), &constant) &&
           expand_bits(all, value, constant, depth, result);
}

static Polynomial expand(Polynomials *all, Value value, int depth) {
    int64_t constant;
    if (integer_constant(value, &constant)) return single((Monomial){.coefficient = (uint32_t)constant});
    Polynomial *result = map_get(&all->known, value).pointer;
    if (result) return *result;
    result = map_at(&all->known, value)->pointer = NEW(Polynomial);
    bool expands = LLVMIsAInstruction(value) && bits_of(type_of(value)) >= 32 && depth < MAX_DEPTH &&
                   expand_operation(all, value, depth + 1, result) && result->count <= MOST_TERMS;
    if (!rank_of(all, value)) map_at(&all->ranks, value)->number = all->ranks.count + 1; /* a constant expression */
    return expands ? *result : (*result = as_atom(value));
}

Polynomial polynomial_of(Polynomials *all, Value integer) { return expand(all, integer, 0); }

static Value build_monomial(const Monomial *term) {
    Value product = ir_i32(term->coefficient);
    for (unsigned i = 0; i < term->degree; i++) {
        Value factor = ir_resize_signed(term->factors[i], i32);
        product = product == ir_i32(1) ? factor : ir_mul(factor, product);
    }
    return product;
}

Value build_polynomial(Polynomial sum) {
    Value total = sum.count ? build_monomial(sum.at) : ir_i32(0);
    for (size_t i = 1; i < sum.count; i++) total = ir_add(build_monomial(&sum.at[i]), total);
    return total;
}
