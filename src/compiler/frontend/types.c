/* Wraps libclang's type queries, which stop at typedefs and return error codes, so that they work on any type. */
#include "frontend/types.h"

enum CXTypeKind kind_of(CXType type) { return clang_getCanonicalType(type).kind; }

const char *spelling_of(CXType type) { return take_string(clang_getTypeSpelling(type)); }

bool is_function(CXType type) {
    return kind_of(type) == CXType_FunctionProto || kind_of(type) == CXType_FunctionNoProto;
}

bool is_complete(CXType type) { return !is_function(type) && clang_Type_getSizeOf(type) >= 0; }

uint64_t c_size_of(CXType type) { return is_complete(type) ? (uint64_t)clang_Type_getSizeOf(type) : 0; }

uint64_t c_align_of(CXType type) { return is_complete(type) ? (uint64_t)clang_Type_getAlignOf(type) : 1; }

/* A canonical array type carries its elements' qualifiers. */
bool is_const(CXType type) { return clang_isConstQualifiedType(clang_getCanonicalType(type)); }

bool is_array(CXType type) {
    enum CXTypeKind kind = kind_of(type);
    return kind == CXType_ConstantArray || kind == CXType_IncompleteArray || kind == CXType_VariableArray;
}

bool is_pointer(CXType type) { return kind_of(type) == CXType_Pointer || kind_of(type) == CXType_BlockPointer; }

CXCursor declaration_of(CXType type) { return clang_getTypeDeclaration(clang_getCanonicalType(type)); }

bool is_union(CXType type) { return declaration_of(type).kind == CXCursor_UnionDecl; }

static bool has_tag_prefix(CXType type, const char *prefix) {
    return kind_of(type) == CXType_Record && starts_with(cursor_name(declaration_of(type)), prefix);
}

CXType inner_type(CXType type) {
    switch (type.kind) {
    case CXType_Pointer:
    case CXType_BlockPointer: return clang_getPointeeType(type);
    case CXType_Atomic: return clang_Type_getValueType(type);
    case CXType_Elaborated: return inner_type(clang_Type_getNamedType(type));
    case CXType_Typedef: return inner_type(clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type)));
    default: return type.kind == kind_of(type) ? clang_getElementType(type) : inner_type(clang_getCanonicalType(type));
    }
}

static enum CXVisitorResult collect_field(CXCursor field, CXClientData fields) {
    PUSH(*(CursorList *)fields, field);
    return CXVisit_Continue;
}

CursorList fields_of(CXType type) {
    CursorList fields = {0};
    if (kind_of(type) == CXType_Record) clang_Type_visitFields(clang_getCanonicalType(type), collect_field, &fields);
    return fields;
}

uint64_t bit_offset_of(CXCursor field) { return (uint64_t)clang_Cursor_getOffsetOfField(field); }

const char *member_path(const char *path, CXCursor field) {
    const char *name = cursor_name(field);
    return *name ? format("%s.%s", path, name) : path;
}

bool contains(CXType type, bool (*test)(CXType)) {
    if (type.kind == CXType_Invalid) return false;
    if (test(type)) return true;
    CursorList fields = fields_of(type);
    EACH(field, fields)
        if (contains(clang_getCursorType(*field), test)) return true;
    return !is_pointer(type) && contains(inner_type(type), test);
}

static bool leads_to_function(CXType type, CursorList *seen) {
    if (type.kind == CXType_Invalid) return false;
    if (!is_complete(type) && !is_array(type)) return true;
    if (kind_of(type) != CXType_Record) return leads_to_function(inner_type(type), seen);
    EACH(record, *seen)
        if (clang_equalCursors(*record, declaration_of(type))) return false;
    PUSH(*seen, declaration_of(type));
    CursorList fields = fields_of(type);
    EACH(field, fields)
        if (leads_to_function(clang_getCursorType(*field), seen)) return true;
    return false;
}

bool may_hold_functions(CXType type) { return leads_to_function(type, &(CursorList){0}); }

bool is_slice(CXType type) {
    return has_tag_prefix(type, "nam_slice_of_") || has_tag_prefix(type, "nam_slice_mut_of_") ||
           has_tag_prefix(type, "nam_slice_atomic_of_");
}

static Part part_of(Part outer, const char *path, uint64_t offset, CXType type) {
    outer.path = path;
    outer.offset += offset;
    outer.type = type;
    return outer;
}

static void find_pointers_in_record(Part record, PartList *pointers) {
    CursorList fields = fields_of(record.type);
    bool is_vec = has_tag_prefix(record.type, "nam_vec_of_");
    if (!record.vec_or_union && (is_vec || is_union(record.type))) {
        record.vec_or_union = record.path;
        record.is_in_vec = is_vec;
    }
    record.is_slice = is_slice(record.type) && !record.is_in_union;
    if (is_vec || record.is_slice)
        return find_pointers(part_of(record, record.path, 0, clang_getCursorType(fields.at[0])), pointers);
    record.is_in_union |= is_union(record.type);
    EACH(field, fields) {
        const char *path = member_path(record.path, *field);
        find_pointers(part_of(record, path, bit_offset_of(*field) / 8, clang_getCursorType(*field)), pointers);
    }
}

void find_pointers(Part value, PartList *pointers) {
    if (!contains(value.type, is_pointer)) return;
    CXType inner = inner_type(value.type);
    bool is_flexible = kind_of(value.type) == CXType_IncompleteArray && value.end > value.offset;
    uint64_t size = is_flexible ? value.end - value.offset : c_size_of(value.type);
    if (is_pointer(value.type))
        PUSH(*pointers, value);
    else if (kind_of(value.type) == CXType_Atomic)
        find_pointers(part_of(value, value.path, 0, inner), pointers);
    else if (!is_array(value.type))
        find_pointers_in_record(value, pointers);
    else
        for (size_t i = 0; c_size_of(inner) && (i + 1) * c_size_of(inner) <= size; i++)
            find_pointers(part_of(value, format("%s[%zu]", value.path, i), i * c_size_of(inner), inner), pointers);
}

PointerSlot slot_for(const Part *pointer) {
    return slot_to(inner_type(pointer->type), pointer->path, pointer->offset,
                   pointer->is_slice ? NAM_EXTENT_SLICE : NAM_EXTENT_VECTOR);
}

PointerSlot slot_to(CXType element, const char *name, uint64_t offset, nam_extent extent) {
    return (PointerSlot){.name = name,
                         .offset = (uint32_t)offset,
                         .extent = extent,
                         .element_size = c_size_of(element),
                         .element_align = c_align_of(element),
                         .is_const = is_const(element),
                         .is_atomic = kind_of(element) == CXType_Atomic,
                         .holds_pointers = !is_complete(element) || contains(element, is_pointer)};
}
