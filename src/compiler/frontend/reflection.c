/* Describes a nam's parameters for programs that load it as a module; abi/reflection.h has the format. Only pointers
 * among the arguments themselves are followed, so the types make no cycle, and a library's internals stay out. */
#include "abi/reflection.h"
#include "frontend/frontend.h"
#include "frontend/types.h"
#include "support/block.h"
#include "support/map.h"

#include <nam/module.h>
#include <string.h>

typedef LIST(nam_field_record) FieldList;

typedef struct {
    Buffer block; /* the head and the strings */
    LIST(nam_type_record) types;
    FieldList fields;
    Map numbers[2]; /* of the types so far, by whether their pointers are followed */
} Writer;

static nam_type_number add_type(Writer *w, CXType type, bool follows);

static nam_type_kind classify(CXType type) {
    enum CXTypeKind kind = kind_of(type);
    if (!is_complete(type)) return NAM_KIND_OPAQUE;
    if (kind >= CXType_Char_U && kind <= CXType_UInt128) return NAM_KIND_UNSIGNED;
    if (kind >= CXType_Char_S && kind <= CXType_Int128) return NAM_KIND_SIGNED;
    switch (kind) {
    case CXType_Bool: return NAM_KIND_BOOL;
    case CXType_Enum: return NAM_KIND_ENUM;
    case CXType_Half:
    case CXType_Float16:
    case CXType_Float:
    case CXType_Double: return NAM_KIND_FLOAT;
    case CXType_Complex: return NAM_KIND_COMPLEX;
    case CXType_ConstantArray:
    case CXType_Vector:
    case CXType_ExtVector: return NAM_KIND_ARRAY;
    case CXType_Pointer: return is_function_pointer(type) ? NAM_KIND_FUNCTION : NAM_KIND_POINTER;
    case CXType_Record: return is_slice(type) ? NAM_KIND_SLICE : is_union(type) ? NAM_KIND_UNION : NAM_KIND_STRUCT;
    default: return NAM_KIND_OPAQUE;
    }
}

/* What a pointer or a slice points at. */
static CXType target_of(CXType type) {
    return inner_type(is_slice(type) ? clang_getCursorType(fields_of(type).at[0]) : type);
}

static void collect_fields(Writer *w, CXType record, uint64_t start, bool follows, FieldList *own) {
    CursorList fields = fields_of(record);
    EACH(field, fields) {
        const char *name = cursor_name(*field);
        CXType type = clang_getCursorType(*field);
        uint64_t offset = start + bit_offset_of(*field);
        uint64_t bits = clang_Cursor_isBitField(*field) ? (uint64_t)clang_getFieldDeclBitWidth(*field) : 0;
        if (!*name) {
            collect_fields(w, type, offset, follows, own);
            continue;
        }
        nam_type_number number = add_type(w, type, follows);
        PUSH(*own, {add_string(&w->block, name), number, offset, bits});
    }
}

static void add_fields(Writer *w, CXType type, bool follows, nam_type_record *record) {
    FieldList own = {0};
    collect_fields(w, type, 0, follows, &own);
    record->first_field = w->fields.count;
    record->count = own.count;
    EACH(field, own) PUSH(w->fields, *field);
}

static void add_parts(Writer *w, CXType type, bool follows, nam_type_record *record) {
    switch (record->kind) {
    case NAM_KIND_ENUM: record->element = add_type(w, clang_getEnumDeclIntegerType(declaration_of(type)), false); break;
    case NAM_KIND_COMPLEX: record->element = add_type(w, inner_type(type), false); break;
    case NAM_KIND_ARRAY:
        record->element = add_type(w, inner_type(type), follows);
        record->count = (uint64_t)clang_getNumElements(clang_getCanonicalType(type));
        break;
    case NAM_KIND_STRUCT:
    case NAM_KIND_UNION: add_fields(w, type, follows, record); break;
    case NAM_KIND_POINTER:
    case NAM_KIND_SLICE:
        record->is_read_only = is_const(target_of(type));
        if (follows) record->element = add_type(w, target_of(type), false);
        break;
    default: break;
    }
}

/* libclang spells a type that has no name by its place in the source, which an edit would change. */
static const char *name_of_type(CXType type) {
    const char *name = spelling_of(type);
    return strstr(name, "(unnamed") || strstr(name, "(anonymous") ? "" : name;
}

static nam_type_number add_type(Writer *w, CXType type, bool follows) {
    if (kind_of(type) == CXType_Atomic) type = inner_type(type);
    type = clang_getUnqualifiedType(type);
    size_t known = map_get(&w->numbers[follows], type.data[0]).number;
    if (known) return (nam_type_number)known;
    nam_type_record record = {add_string(&w->block, name_of_type(type)), classify(type), .size = c_size_of(type),
                              .align = c_align_of(type)};
    add_parts(w, type, follows, &record);
    PUSH(w->types, record);
    map_at(&w->numbers[follows], type.data[0])->number = w->types.count;
    return (nam_type_number)w->types.count;
}

/* What C makes of a parameter that is declared as a function. */
static nam_type_number add_function_pointer(Writer *w) {
    PUSH(w->types, {add_string(&w->block, ""), NAM_KIND_FUNCTION, .size = sizeof(uint64_t), .align = sizeof(uint64_t)});
    return (nam_type_number)w->types.count;
}

static nam_parameter_kind public_kind(const Parameter *param, CXType type) {
    switch (param->kind) {
    case NAM_PARAM_CELL: return NAM_PARAMETER_CELL;
    case NAM_PARAM_ATOMIC: return NAM_PARAMETER_ATOMIC;
    case NAM_PARAM_TILE: return NAM_PARAMETER_TILE;
    case NAM_PARAM_PER_TILE: return NAM_PARAMETER_PER_TILE;
    case NAM_PARAM_SLICE:
        return !param->length ? NAM_PARAMETER_SLICE : is_pointer(type) ? NAM_PARAMETER_ROW : NAM_PARAMETER_ARRAY;
    default: return NAM_PARAMETER_VALUE;
    }
}

static nam_parameter_record describe_parameter(Writer *w, const Parameter *param, CXType type) {
    nam_parameter_record record = {add_string(&w->block, param->name), .kind = public_kind(param, type)};
    bool is_value = record.kind == NAM_PARAMETER_VALUE;
    bool is_const_array = is_array(type) && is_const(type);
    if (!is_value) type = target_of(type);
    while (kind_of(type) == CXType_VariableArray) type = inner_type(type);
    record.is_read_only = is_value || is_const_array || is_const(type);
    record.type = is_function(type) ? add_function_pointer(w) : add_type(w, type, is_value);
    return record;
}

Buffer reflect_parameters(CXCursor function, const Signature *nam) {
    Writer w = {0};
    nam_reflection head = {0};
    buffer_append(&w.block, &head, sizeof head);
    LIST(nam_parameter_record) parameters = {0};
    for (unsigned i = 0; i < nam->parameters.count; i++) {
        CXType type = clang_getCursorType(clang_Cursor_getArgument(function, i + 1));
        PUSH(parameters, describe_parameter(&w, &nam->parameters.at[i], type));
    }
    head.parameters = ADD_LIST(&w.block, parameters);
    head.types = ADD_LIST(&w.block, w.types);
    head.fields = ADD_LIST(&w.block, w.fields);
    head.size = w.block.count;
    memcpy(w.block.at, &head, sizeof head);
    return w.block;
}
