/* Integers of any width, computed with those of 32 and 64 bits. */
#ifndef NAM_TRANSFORM_INTEGERS_H
#define NAM_TRANSFORM_INTEGERS_H

#include "ir/ir.h"

/* Up to 32 bits lie in one i32, and more in i64 limbs, lowest first. The bits above the width are zero. */
typedef struct {
    unsigned bits;
    ValueList limbs;
} Integer;

static inline Type limb_type(unsigned bits) { return bits <= 32 ? i32 : i64; }
static inline unsigned limb_count(unsigned bits) { return (bits + 63) / 64; }

/* Clears the bits above the width. */
Integer integer_from_limbs(unsigned bits, ValueList limbs);

Integer integer_constant_of(Value constant);
Integer integer_resize(Integer a, unsigned bits, bool is_signed);

/* Division needs a single limb. */
Integer integer_binary(LLVMOpcode opcode, Integer a, Integer b);
Value integer_compare(LLVMIntPredicate predicate, Integer a, Integer b);

/* A single limb, with the sign extended over all of it if `is_signed`. */
Value integer_scalar(Integer a, bool is_signed);

#endif
