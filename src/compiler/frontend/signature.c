/* Reading a nam's signature: what kind each parameter is, where it lies in the argument buffer, and which pointers it
 * holds. A parameter gets at most one error, so each step returns false once it has reported one. */
#include "frontend/frontend.h"
#include "frontend/types.h"

#include <inttypes.h>
#include <string.h>

enum { POINTER_BYTES = 8, MIN_ARGUMENT_ALIGN = 16, MAX_ARGUMENT_BYTES = 1 << 30 };

/* The parameter being read. */
typedef struct {
    Signature *nam;
    Parameter *param;
} Reader;

static bool reject(Location at, const char *problem, const char *help) {
    report_error(at, E_SIGNATURE, "%s", problem);
    report_help("%s", help);
    return false;
}

static bool reject_part(Reader r, const char *path, const char *problem, const char *help) {
    return reject(r.param->at, format("`%s` of nam `%s` %s", path, r.nam->name, problem), help);
}

static bool is_wide_float(CXType type) {
    enum CXTypeKind kind = kind_of(type);
    return kind == CXType_LongDouble || kind == CXType_Float128 || kind == CXType_Ibm128;
}

static bool is_atomic_element(CXType type) {
    enum CXTypeKind kind = kind_of(type);
    bool is_number = (kind >= CXType_Bool && kind <= CXType_Double) || kind == CXType_Enum;
    return is_number && (c_size_of(type) == 4 || c_size_of(type) == 8);
}

/* Whether the type's size, or that of what it points at, is known only at run time. */
static bool is_variably_modified(CXType type) {
    for (; type.kind != CXType_Invalid; type = inner_type(type))
        if (kind_of(type) == CXType_VariableArray) return true;
    return false;
}

static enum CXChildVisitResult find_tag_definition(CXCursor child, CXCursor parent, CXClientData unused) {
    (void)parent;
    (void)unused;
    bool found =
        child.kind == CXCursor_StructDecl || child.kind == CXCursor_UnionDecl || child.kind == CXCursor_EnumDecl;
    return found ? CXChildVisit_Break : CXChildVisit_Continue;
}

static bool reject_wide_float(Reader r, const char *path) {
    report_error(r.param->at, E_TYPE, "`%s` of nam `%s` involves `long double` or `__float128`, which no device has",
                 path, r.nam->name);
    report_help("use `double`");
    return false;
}

static bool check_element(Reader r, const char *path, CXType element, nam_extent extent) {
    if (is_function(element))
        return reject_part(r, path, "is a block, which no device has", "pass a pointer to a function");
    /* A struct may have such a member as long as the nam never touches it, which mark_host_only_code checks. */
    if (kind_of(element) != CXType_Record && contains(element, is_wide_float)) return reject_wide_float(r, path);
    if (kind_of(element) == CXType_Atomic && !is_atomic_element(inner_type(element)))
        return reject_part(r, path, format("points at an atomic `%s`", spelling_of(inner_type(element))),
                           "atomics are 32- and 64-bit integers, `float` and `double`");
    if (extent != NAM_EXTENT_VECTOR && !c_size_of(element))
        return reject_part(r, path, format("has elements of type `%s`, which has no size", spelling_of(element)),
                           "give the elements a complete type; for raw bytes, take a `nam_slice(uint8_t)`");
    return true;
}

static bool check_pointer(Reader r, const Part *pointer, nam_extent extent) {
    if (pointer->is_in_vec)
        return reject_part(r, pointer->vec_or_union, "is a whole nam_vec, which does not say how the nam uses it",
                           "take a `nam_slice(T)` and pass `v.slice`, or take a `T *` and pass `v.cells`");
    if (pointer->is_in_union)
        return reject_part(r, pointer->vec_or_union,
                           "has a pointer in a union, and only the program knows when it is in use",
                           "move the pointer out of the union");
    return check_element(r, pointer->path, inner_type(pointer->type), extent);
}

/* Adds a slot for each pointer to data in the parameter. One to a function is a plain value. */
static bool add_slots(Reader r, CXType type) {
    PartList pointers = {0};
    find_pointers((Part){r.param->name, r.param->offset, .type = type}, &pointers);
    EACH(pointer, pointers) {
        if (is_function_pointer(pointer->type)) continue;
        PointerSlot slot = slot_for(pointer);
        if (r.param->kind == NAM_PARAM_CELL) slot.extent = NAM_EXTENT_CELLS;
        if (r.param->kind == NAM_PARAM_ATOMIC) slot.extent = NAM_EXTENT_ONE;
        if (!check_pointer(r, pointer, slot.extent)) return false;
        PUSH(r.nam->slots, slot);
    }
    return true;
}

static bool has_name(CXType type) { return !strstr(spelling_of(type), "(unnamed "); }

/* A spelling of the type for generated code, where a typeof could not refer to the nam's other parameters. */
static const char *type_text(CXType type) {
    CXType canonical = clang_getCanonicalType(type);
    return spelling_of(strstr(spelling_of(type), "typeof") && has_name(canonical) ? canonical : type);
}

static bool read_tile(Reader r, CXType type) {
    if (kind_of(type) != CXType_ConstantArray || !c_size_of(type))
        return reject_part(r, r.param->name, "is marked NAM_TILE, but is no array of a constant size",
                           format("declare it as `NAM_TILE T %s[N]`", r.param->name));
    r.param->kind = NAM_PARAM_TILE;
    r.param->offset = r.nam->argument_bytes;
    r.param->tile_bytes = c_size_of(type);
    r.param->tile_align = c_align_of(type);
    for (CXType element = type; is_array(element); element = inner_type(element))
        r.param->tile_element_bytes = c_size_of(inner_type(element));
    /* The pointer that it decays to. Only a parameter may have `static` or a qualifier between its brackets. */
    r.param->type = type.kind == CXType_ConstantArray ? format("__typeof__(%s) *", type_text(inner_type(type)))
                                                      : format("__typeof__(**(__typeof__(%s) *)0) *", type_text(type));
    return true;
}

static bool place_argument(Reader r, uint64_t size, uint64_t align) {
    uint64_t offset = round_up(r.nam->argument_bytes, align);
    if (offset + size > MAX_ARGUMENT_BYTES)
        return reject_part(r, r.param->name, "takes the arguments beyond 1 GiB", "put the data in a vector");
    r.param->offset = (uint32_t)offset;
    r.param->size = (uint32_t)size;
    r.nam->argument_bytes = r.param->offset + r.param->size;
    r.nam->argument_align = MAX(r.nam->argument_align, (uint32_t)align);
    return true;
}

static bool read_argument(Reader r, CXType type) {
    Parameter *param = r.param;
    if (is_array(type))
        return reject_part(r, param->name, "is an array without a size",
                           "give its length to pass a whole array, or take a `nam_slice(T)`, or a `T *` for this "
                           "cell's element");
    if (kind_of(type) == CXType_Atomic)
        return reject_part(r, param->name, format("has the type `%s`, which is no value to copy", spelling_of(type)),
                           "take an `_Atomic T *` and pass `v.atomic`");
    if (is_function(type)) { /* which C makes a pointer */
        param->type = format("__typeof__(%s) *", type_text(type));
        return place_argument(r, POINTER_BYTES, POINTER_BYTES);
    }

    if (!place_argument(r, c_size_of(type), c_align_of(type))) return false;
    param->type = type_text(has_name(clang_getUnqualifiedType(type)) ? clang_getUnqualifiedType(type) : type);
    if (is_pointer(type) && !is_function_pointer(type))
        param->kind = kind_of(inner_type(type)) == CXType_Atomic ? NAM_PARAM_ATOMIC : NAM_PARAM_CELL;
    else
        param->kind = is_slice(type) ? NAM_PARAM_SLICE : NAM_PARAM_VALUE;
    return add_slots(r, type);
}

static bool read_per_tile(Reader r, CXType type) {
    if (!is_pointer(type) || is_function_pointer(type) || kind_of(inner_type(type)) == CXType_Atomic ||
        is_variably_modified(type))
        return reject_part(r, r.param->name, "is marked NAM_PER_TILE, but is no pointer to a plain element",
                           format("declare it as `NAM_PER_TILE T *%s`", r.param->name));
    if (!read_argument(r, type)) return false;
    r.param->kind = NAM_PARAM_PER_TILE;
    r.nam->slots.at[r.nam->slots.count - 1].extent = NAM_EXTENT_TILES;
    return true;
}

static bool read_elements(Reader r, CXType type, CXType element) {
    if (!check_element(r, r.param->name, element, NAM_EXTENT_SLICE)) return false;
    r.param->kind = NAM_PARAM_SLICE;
    r.param->type = "const volatile void *";
    if (!place_argument(r, sizeof(nam_variable_array), POINTER_BYTES)) return false;
    PointerSlot slot = slot_to(element, r.param->name, r.param->offset, NAM_EXTENT_SLICE);
    slot.is_array = true;
    slot.is_rows = is_pointer(type);
    slot.is_const |= is_array(type) && is_const(type); /* which may qualify a typedef of the array */
    PUSH(r.nam->slots, slot);
    return true;
}

static CXType innermost_element(CXType type) {
    while (is_array(type)) type = inner_type(type);
    return type;
}

/* `T m[4][4]` is the same as `T m[h][w]` with those lengths. */
static bool read_constant_array(Reader r, CXType type) {
    CXType element = innermost_element(type);
    r.param->length = format("(size_t)%" PRIu64 "u", c_size_of(type) / c_size_of(element));
    return read_elements(r, type, element);
}

/* `T m[h][w]` is a slice, and `T (*row)[w]` is a slice of which each cell sees one row. */
static bool read_variable_array(Reader r, CXCursor declaration, CXType type) {
    Parameter *param = r.param;
    bool is_rows = is_pointer(type);
    CXType element = is_rows ? inner_type(type) : type;
    if (!host_knows_lengths(declaration))
        return reject_part(r, param->name, "has a length that depends on a pointer, on the cell or on its tile",
                           "the host works out each length at the launch, so take this one as an earlier parameter");
    param->length = count_of_elements(declaration, r.nam->parameters.count, &element);
    if (!param->length || is_variably_modified(element) || !c_size_of(element))
        return reject_part(r, param->name, "has a length that is not constant, but does not give its whole size",
                           "declare it as `T m[h][w]` for a whole array, or as `T (*row)[w]` for this cell's row");
    CXType innermost = innermost_element(element);
    if (kind_of(innermost) != CXType_Atomic) return read_elements(r, type, element);
    if (is_rows)
        return reject_part(r, param->name, "is this cell's own row, but has atomic elements",
                           "declare it as `_Atomic T m[h][w]` to share it");
    param->length = format("nam_times_(%s, %" PRIu64 ")", param->length, c_size_of(element) / c_size_of(innermost));
    return read_elements(r, type, innermost);
}

static bool read_parameter(Reader r, CXCursor declaration) {
    CXType type = clang_getCursorType(declaration); /* as written: an array has not decayed */
    if (contains(type, is_wide_float)) return reject_wide_float(r, r.param->name);
    if (clang_visitChildren(declaration, find_tag_definition, NULL))
        return reject_part(r, r.param->name, "has a type that is defined inside the parameter list",
                           "define the type before the nam");
    r.nam->may_hold_functions |= may_hold_functions(type);
    if (has_annotation(declaration, "nam_tile")) return read_tile(r, type);
    if (has_annotation(declaration, "nam_per_tile")) return read_per_tile(r, type);
    if (is_variably_modified(type)) return read_variable_array(r, declaration, type);
    return is_array(type) && c_size_of(type) ? read_constant_array(r, type) : read_argument(r, type);
}

static bool is_space(CXCursor declaration) {
    CXType type = clang_getCursorType(declaration);
    return is_pointer(type) && equal(spelling_of(clang_getCanonicalType(inner_type(type))), "const struct nam_space");
}

/* Whether it is a K&R definition. libclang shows that only by printing it with no parameters. */
static bool is_old_style(CXCursor function) {
    return strstr(take_string(clang_getCursorPrettyPrinted(function, NULL)), format(" %s()", cursor_name(function)));
}

static bool check_prototype(CXCursor function, const Signature *nam) {
    const char *form = format("declare it as `NAM void %s(const nam_space *space, ...)`", nam->name);
    if (kind_of(clang_getCursorResultType(function)) != CXType_Void)
        return reject(nam->at, format("nam `%s` returns a value", nam->name),
                      "return `void`, and store each cell's result through a `T *` parameter");
    if (clang_Cursor_getNumArguments(function) < 1)
        return reject(nam->at, format("nam `%s` does not take a space", nam->name), form);
    CXCursor first = clang_Cursor_getArgument(function, 0);
    if (!is_space(first))
        return reject(cursor_location(first),
                      format("the first parameter of nam `%s` is `%s`, not `const nam_space *`", nam->name,
                             spelling_of(clang_getCursorType(first))),
                      form);
    if (c_size_of(clang_getCursorType(first)) != POINTER_BYTES)
        return reject(nam->at, format("nam `%s` is built for a target whose pointers are not 64 bits wide", nam->name),
                      "build for a 64-bit target");
    if (is_old_style(function))
        return reject(nam->at, format("nam `%s` has no prototype to check its arguments against", nam->name), form);
    if (clang_getFunctionTypeCallingConv(clang_getCursorType(function)) != CXCallingConv_C)
        return reject(nam->at, format("nam `%s` has a calling convention of its own", nam->name), form);
    if (clang_Cursor_isVariadic(function))
        return reject(nam->at, format("nam `%s` is variadic", nam->name),
                      "name every parameter; pass a varying number of values as a slice");
    return true;
}

static bool read_signature(CXCursor function, Signature *nam) {
    *nam = (Signature){.name = cursor_name(function),
                       .at = cursor_location(function),
                       .is_static = clang_getCursorLinkage(function) == CXLinkage_Internal,
                       .is_inline = clang_Cursor_isFunctionInlined(function),
                       .is_fast = has_annotation(function, "nam_fast"),
                       .argument_align = MIN_ARGUMENT_ALIGN};
    if (!check_prototype(function, nam)) return false;
    bool valid = true;
    for (int i = 1; i < clang_Cursor_getNumArguments(function); i++) {
        CXCursor declaration = clang_Cursor_getArgument(function, (unsigned)i);
        Parameter param = {.name = cursor_name(declaration), .at = cursor_location(declaration)};
        if (!*param.name) param.name = format("parameter %d", i + 1);
        valid &= read_parameter((Reader){nam, &param}, declaration);
        PUSH(nam->parameters, param);
    }
    if (valid) nam->reflection = reflect_parameters(function, nam);
    return valid;
}

bool read_signatures(const Ast *host, SignatureList *nams) {
    bool valid = true;
    EACH(function, host->nams) {
        Signature nam;
        valid &= read_signature(*function, &nam);
        PUSH(*nams, nam);
    }
    return valid;
}
