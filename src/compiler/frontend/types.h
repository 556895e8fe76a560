/* Questions about C types. All of them see through typedefs. */
#pragma once

#include "frontend/ast.h"
#include "kernel/signature.h"

enum CXTypeKind kind_of(CXType type);
const char *spelling_of(CXType type);
CXCursor declaration_of(CXType type);

/* 0 and 1 for void, a function and an incomplete type. */
uint64_t c_size_of(CXType type);
uint64_t c_align_of(CXType type);

bool is_complete(CXType type);
bool is_const(CXType type);
bool is_array(CXType type);
bool is_union(CXType type);
bool is_function(CXType type);
bool is_pointer(CXType type);

/* Whether it is a nam_slice of any kind. */
bool is_slice(CXType type);

/* What a pointer points at, or what an array, a vector, a complex or an _Atomic type is made of. The kind is
 * CXType_Invalid for any other type. A typedef's own alignment is kept. */
CXType inner_type(CXType type);

static inline bool is_function_pointer(CXType type) {
    return kind_of(type) == CXType_Pointer && is_function(inner_type(type));
}

/* Empty for a type that is no struct or union. */
CursorList fields_of(CXType type);
uint64_t bit_offset_of(CXCursor field);

/* The path of a member: an anonymous one adds nothing. */
const char *member_path(const char *path, CXCursor field);

/* Whether the type, or a part of it at any depth, passes the test. Pointers are not followed. */
bool contains(CXType type, bool (*test)(CXType));

/* Whether the type has or leads to a pointer to a function, or to what may hide one: void, or an incomplete type. */
bool may_hold_functions(CXType type);

/* A part of a value: the value itself, or a member or an element at any depth. */
typedef struct {
    const char *path; /* as C spells it, such as `world.parts[1]` */
    uint64_t offset;
    CXType type;
    uint64_t end;             /* of the whole value, which a flexible array reaches; 0 if it has none */
    const char *vec_or_union; /* the path of the outermost nam_vec or union around it, or NULL */
    bool is_in_vec;           /* that one is a nam_vec */
    bool is_in_union;         /* at any depth */
    bool is_slice;            /* it is the pointer of a nam_slice, and has the slice's path */
} Part;

typedef LIST(Part) PartList;

/* Appends the parts of a value that are pointers. A nam_vec has one, that of its slice. */
void find_pointers(Part value, PartList *pointers);

PointerSlot slot_for(const Part *pointer);
PointerSlot slot_to(CXType element, const char *name, uint64_t offset, nam_extent extent);

/* The rest is in variable_arrays.c. The text between an array's first brackets, or NULL. */
const char *outer_length(CXType array);

/* False if a length in the parameter's type uses a pointer, which the host cannot follow, or the cell or its tile. */
bool host_knows_lengths(CXCursor parameter);

/* C text that counts the elements of an array of variable length, in the launch stub; NULL if it cannot be written.
 * `type` becomes the first type inside the array that is no such array. `index` is the parameter's among those after
 * the space. */
const char *count_of_elements(CXCursor parameter, size_t index, CXType *type);
