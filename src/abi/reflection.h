/* A nam's parameters and their types, as namcc writes them for nam_entry_.reflection: a block of bytes, aligned to 8,
 * that starts with a nam_reflection and holds no pointers. The records mirror the structs of nam/module.h. Two nams
 * have the same parameters exactly if their blocks are equal. */
#ifndef NAM_ABI_REFLECTION_H
#define NAM_ABI_REFLECTION_H

#include "descriptor.h"

/* A type's index plus 1, or 0 for none. */
typedef uint32_t nam_type_number;

typedef struct {
    nam_string name;
    uint32_t kind; /* a nam_type_kind */
    uint32_t is_read_only;
    nam_type_number element;
    uint64_t size, align, count;
    uint64_t first_field;
} nam_type_record;

typedef struct {
    nam_string name;
    nam_type_number type;
    uint64_t bit_offset, bit_count;
} nam_field_record;

typedef struct {
    nam_string name;
    nam_type_number type;
    uint32_t kind; /* a nam_parameter_kind */
    uint32_t is_read_only;
} nam_parameter_record;

typedef struct {
    uint64_t size; /* of the whole block */
    nam_array parameters, types, fields;
} nam_reflection;

#endif
