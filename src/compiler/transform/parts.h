/* Values of any type as lists of legal parts, and their loads and stores.
 *
 * Legal types are i1, i32, i64, half, float, double and ptr. Another integer is its limbs (see integers.h); a struct,
 * array or vector is the parts of its members in order. i8 and i16 appear only next to an access or a bit cast. */
#ifndef NAM_TRANSFORM_PARTS_H
#define NAM_TRANSFORM_PARTS_H

#include "transform/integers.h"

static inline bool is_legal(Type type) {
    return type == i1 || type == i32 || type == i64 || is_float(type) || is_pointer(type);
}

void append_part_types(Type type, TypeList *types);
size_t part_count(Type type);

/* An i1 is an integer of one i32 limb while it is computed with. */
Integer integer_of_parts(Type type, ValueList parts);
ValueList parts_of_integer(Integer number);

/* A legal scalar that is no integer, as an integer of its width; and back. */
Integer integer_of_bits(Value scalar);
Value scalar_of_bits(Integer bits, Type type);

/* Build what the plain load or store `original` does, at `address`, with accesses that are naturally aligned. */
ValueList load_parts(Value original, Value address);
void store_parts(Value original, Value address, ValueList parts);

#endif
