/* The steps of place_objects. They need legal types, and constants exposed. */
#pragma once

#include "gpu/variant.h"

/* Two pointers are in one class if a phi, a select, a call or arithmetic leads from one to the other. */
typedef struct PointerClass {
    struct PointerClass *merged_into;
    ValueList objects; /* the allocas, cell variables and tile variables that its pointers start from */
    ValueList accesses;
    bool escapes;     /* some pointer comes from elsewhere, or goes to memory or into an integer */
    Value function;   /* the one that holds all its pointers; NULL if there are several */
    uint64_t strides; /* the `or` of all constants that its arithmetic adds or multiplies by */
} PointerClass;

typedef LIST(PointerClass *) ClassList;

/* pointer_classes.c. The classes are in the order of the module. */
ClassList find_pointer_classes(const Kernel *nam);

/* A WordArray that is yet to be built. */
typedef struct {
    WordArray array; /* without its unit and length */
    uint64_t bytes;
    ValueList accesses;
    /* Of the objects, from which indices are computed in 32 bits. If NULL, a pointer's low half is its offset. */
    const Map *offsets;
    uint64_t strides; /* the `or` of every offset and step of the pointers */
} ArrayPlan;

/* word_arrays.c. Adds the array to the variant, and rewrites the accesses. */
void build_word_array(Variant *code, const ArrayPlan *plan);

/* A scalar or a vector as integers of `unit` bytes, lowest first; and back. Its size must be a multiple of the unit. */
ValueList cut_into_units(Value value, unsigned unit);
Value join_units(ValueList units, Type type);

/* constant_data.c. Fills in the variant's constants and relocations, and adds each constant's offset to the map. */
void lay_out_constants(Variant *code, Map *offsets);

/* stack.c. Sets the variant's stack_bytes, and adds each object's offset to the map. */
void lay_out_stack(Variant *code, ValueList objects, Map *offsets);

/* These build the address of one of those objects, given its offset, and a load from the nam_header. */
Value build_stack_address(const Variant *code, Value object, int64_t offset);
Value load_header_field(Type type, int64_t offset);

/* Gives an object the next whole words of a memory that has `*size` bytes so far. */
static inline void append_object(Map *offsets, Value object, uint64_t *size) {
    *size = map_at(offsets, object)->number = round_up(*size, MAX(4, LLVMGetAlignment(object)));
    *size += round_up(MAX(1, object_size(object)), 4);
}
