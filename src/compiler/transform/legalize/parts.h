/* How legalize represents a value of any type: as a list of parts, each of a legal type.
 *
 * The legal types are i1, i32, i64, half, float, double and ptr. The parts of any other integer are its limbs, as in
 * multiple-precision arithmetic. Those of a struct, array or vector are its members' parts, in order. i8 and i16 appear
 * only next to an access or a bit cast. */
#pragma once

#include "ir/build.h"

static inline bool is_legal(Type type) {
    return type == i1 || type == i32 || type == i64 || is_float(type) || is_pointer(type);
}

/* A bfloat, which lower_bfloat leaves only where it is moved, counts as an i16. */
static inline bool has_limbs(Type type) { return is_integer(type) || type == bf16; }

static inline ValueList append(ValueList to, ValueList more) {
    EACH(part, more) PUSH(to, *part);
    return to;
}
static inline ValueList only(Value part) { return append(NO_VALUES, VALUES(part)); }

/* integers.c. Up to 32 bits lie in one i32 limb, and more in i64 limbs, lowest first. Bits above the width are zero. */
typedef struct {
    unsigned bits;
    ValueList limbs;
} Integer;

static inline Type limb_type(unsigned bits) { return bits <= 32 ? i32 : i64; }
static inline unsigned limb_count(unsigned bits) { return (bits + 63) / 64; }

/* An integer's parts are its limbs, except that an i1 is its own part. */
Integer integer_of_parts(Type type, ValueList parts);
ValueList parts_of_integer(Integer number);

/* The bits of a legal scalar; and back. */
Integer integer_of_bits(Value scalar);
Value scalar_of_bits(Integer bits, Type type);

Integer integer_from_limbs(unsigned bits, ValueList limbs); /* which clears the bits above the width */
Value integer_scalar(Integer a, bool is_signed);            /* its only limb, extended over all its bits */
Integer integer_resize(Integer a, unsigned bits, bool is_signed);
Integer integer_binary(LLVMOpcode opcode, Integer a, Integer b); /* a division needs a single limb */
Value integer_compare(LLVMIntPredicate predicate, Integer a, Integer b);

/* accesses.c. These build what the plain load or store `original` does, at `address`, with naturally aligned pieces. */
ValueList load_parts(Value original, Value address);
void store_parts(Value original, Value address, ValueList parts);
