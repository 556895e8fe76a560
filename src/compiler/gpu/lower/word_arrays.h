/* Accesses to tile and private memory, as accesses to the elements of an array of integers. */
#ifndef NAM_GPU_LOWER_WORD_ARRAYS_H
#define NAM_GPU_LOWER_WORD_ARRAYS_H

#include "gpu/variant.h"

typedef struct {
    bool is_tile;
    Value owner;
    uint64_t bytes;
    ValueList accesses;
    /* With it, indices are computed from the objects' offsets in 32 bits. Without, from the low half of the pointer. */
    const Map *offsets;
    uint64_t strides; /* the `or` of every offset and step of the pointers */
    bool is_per_subgroup;
} ArrayPlan;

/* Adds the array to the variant, and rewrites the accesses. */
void build_word_array(Variant *code, const ArrayPlan *plan);

/* A scalar or a vector as integers of `unit` bytes, lowest first; and back. Its size must be a multiple of the unit. */
ValueList cut_into_units(Value value, unsigned unit);
Value join_units(ValueList units, Type type);

#endif
