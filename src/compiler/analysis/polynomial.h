/* Integers as polynomials modulo 2^32, in which two spellings of one index are equal:
 *
 *     (size_t)(y + 1) * w + x  and  x + y * w + w   =>   w + x + w * y
 *
 * The variables are *atoms*: values of 32 bits or more that are no sums or products. Only their low 32 bits count. */
#pragma once

#include "ir/ir.h"

enum { MOST_FACTORS = 4 };

typedef struct {
    uint32_t coefficient;
    unsigned degree;
    Value factors[MOST_FACTORS]; /* by rising rank */
} Monomial;

/* Sorted by the ranks of the last factors, with the constant first. No coefficient is zero. */
typedef LIST(Monomial) Polynomial;

/* Of one function. An atom's rank rises with the depth of its loop, and is lowest if the whole dispatch agrees on it.
 */
typedef struct Polynomials Polynomials;

Polynomials *find_polynomials(Value function);
Polynomial polynomial_of(Polynomials *all, Value integer);

/* a + factor * b */
Polynomial polynomial_sum(Polynomials *all, Polynomial a, Polynomial b, uint32_t factor);
bool are_equal_polynomials(Polynomial a, Polynomial b);

/* Whether the monomial is the same in every cell of a dispatch, and at all times. */
bool is_dispatch_constant(Polynomials *all, const Monomial *term);

/* Inserts an i32, so that equal prefixes of two polynomials are common subexpressions, and loop-invariant ones can be
 * hoisted. */
Value build_polynomial(Polynomial sum);
