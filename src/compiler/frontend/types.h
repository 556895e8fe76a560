/* Questions about C types. All of them see through typedefs. */
#ifndef NAM_FRONTEND_TYPES_H
#define NAM_FRONTEND_TYPES_H

#include "frontend/view.h"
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

/* Whether it is a struct or union whose tag starts with this. */
bool has_tag_prefix(CXType type, const char *prefix);

/* Whether it is a nam_slice of any kind. */
bool is_slice(CXType type);

PointerSlot slot_for(const char *path, uint64_t offset, CXType pointer, nam_extent extent);

/* What a pointer points at, or what an array, a vector, a complex or an _Atomic type is made of. The kind is
 * CXType_Invalid for any other type. A typedef's own alignment is kept. */
CXType inner_type(CXType type);

/* Empty for a type that is no struct or union. */
CursorList fields_of(CXType type);
uint64_t bit_offset_of(CXCursor field);

/* The path of a member: an anonymous one adds nothing. */
const char *member_path(const char *path, CXCursor field);

/* Whether the type, or a part of it at any depth, passes the test. Pointers are not followed. */
bool contains(CXType type, bool (*test)(CXType));

#endif
