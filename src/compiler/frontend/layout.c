/* Compares a nam's parameters between the host's AST and the device's. The two have different macros (__NAM_DEVICE__,
 * __AVX__), and headers use such macros to choose members and alignments. The two types are walked together, through
 * pointers too. Names and spellings may differ as long as the bytes mean the same. */
#include "frontend/frontend.h"
#include "frontend/types.h"

/* Each comparison returns the first difference as a sentence, or NULL. */
static const char *compare(CursorList *seen, const char *path, CXType host, CXType device);

typedef enum { SHAPE_INTEGER, SHAPE_FLOAT, SHAPE_POINTER, SHAPE_SEQUENCE, SHAPE_STRUCT, SHAPE_UNION } Shape;

static Shape shape_of(CXType type) {
    switch (kind_of(type)) {
    case CXType_Record: return is_union(type) ? SHAPE_UNION : SHAPE_STRUCT;
    case CXType_BFloat16:
    case CXType_Half:
    case CXType_Float16:
    case CXType_Float:
    case CXType_Double: return SHAPE_FLOAT;
    default:
        if (is_pointer(type)) return SHAPE_POINTER;
        return inner_type(type).kind == CXType_Invalid ? SHAPE_INTEGER : SHAPE_SEQUENCE;
    }
}

static const char *compare_numbers(const char *what, const char *path, uint64_t host, uint64_t device) {
    if (host == device) return NULL;
    return format("the %s of `%s` is %zu on the host and %zu on the device", what, path, (size_t)host, (size_t)device);
}

static const char *compare_fields(CursorList *seen, const char *outer, CXCursor host, CXCursor device) {
    const char *path = member_path(outer, host);
    if (clang_Cursor_isBitField(host) || clang_Cursor_isBitField(device)) {
        if (bit_offset_of(host) != bit_offset_of(device) ||
            clang_getFieldDeclBitWidth(host) != clang_getFieldDeclBitWidth(device))
            return format("the bit-field `%s` has other bits on the device", path);
    }
    const char *difference = compare_numbers("offset", path, bit_offset_of(host) / 8, bit_offset_of(device) / 8);
    return difference ? difference : compare(seen, path, clang_getCursorType(host), clang_getCursorType(device));
}

/* The n-th declaration with this name: only anonymous fields share theirs. */
static const CXCursor *find_named(CursorList declarations, const char *name, size_t n) {
    EACH(declaration, declarations)
        if (equal(cursor_name(*declaration), name) && n-- == 0) return declaration;
    return NULL;
}

/* Members are matched by name. A union may have extra members in one AST, as for a SIMD register. */
static const char *compare_records(CursorList *seen, const char *path, CXType host, CXType device) {
    CXCursor pair[] = {declaration_of(host), declaration_of(device)};
    for (size_t i = 0; i < seen->count; i += 2)
        if (clang_equalCursors(seen->at[i], pair[0]) && clang_equalCursors(seen->at[i + 1], pair[1])) return NULL;
    PUSH(*seen, pair[0]);
    PUSH(*seen, pair[1]);

    CursorList host_fields = fields_of(host), device_fields = fields_of(device);
    bool must_pair = !is_union(host);
    const char *difference =
        must_pair ? compare_numbers("number of members", path, host_fields.count, device_fields.count) : NULL;
    size_t anonymous = 0;
    for (size_t i = 0; i < host_fields.count && !difference; i++) {
        const char *name = cursor_name(host_fields.at[i]);
        const CXCursor *match = find_named(device_fields, name, *name ? 0 : anonymous++);
        if (!match && must_pair) match = &device_fields.at[i];
        if (match) difference = compare_fields(seen, path, host_fields.at[i], *match);
    }
    return difference;
}

static const char *compare(CursorList *seen, const char *path, CXType host, CXType device) {
    const char *difference = compare_numbers("size", path, c_size_of(host), c_size_of(device));
    if (!difference) difference = compare_numbers("alignment", path, c_align_of(host), c_align_of(device));
    if (difference) return difference;
    if (shape_of(host) != shape_of(device))
        return format("`%s` is `%s` on the host and `%s` on the device", path,
                      spelling_of(clang_getCanonicalType(host)), spelling_of(clang_getCanonicalType(device)));
    if (kind_of(host) == CXType_VariableArray && kind_of(device) == CXType_VariableArray &&
        !equal(outer_length(host) ?: "", outer_length(device) ?: ""))
        return format("the length of `%s` is `%s` on the host and `%s` on the device", path, outer_length(host) ?: "",
                      outer_length(device) ?: "");
    switch (shape_of(host)) {
    case SHAPE_POINTER:
    case SHAPE_SEQUENCE: return compare(seen, format("%s[0]", path), inner_type(host), inner_type(device));
    case SHAPE_STRUCT:
    case SHAPE_UNION: return compare_records(seen, path, host, device);
    default: return NULL;
    }
}

static bool reject(CXCursor at, CXCursor nam, const char *difference) {
    report_error(cursor_location(at), E_SIGNATURE, "nam `%s` differs between host and device: %s", cursor_name(nam),
                 difference);
    report_help("device code is compiled with __NAM_DEVICE__ and without SIMD macros such as __SSE__ and __AVX__; "
                "keep a nam's signature and types independent of them");
    return false;
}

static bool check_nam(CXCursor host, const Ast *device_ast) {
    const char *name = cursor_name(host);
    const CXCursor *device = find_named(device_ast->nams, name, 0);
    if (!device) return reject(host, host, "it is defined only for the host");
    int count = clang_Cursor_getNumArguments(host);
    if (count != clang_Cursor_getNumArguments(*device)) return reject(host, host, "the number of parameters");
    bool same = true;
    CursorList seen = {0};
    for (unsigned i = 1; i < (unsigned)count; i++) {
        CXCursor parameter_cursor = clang_Cursor_getArgument(host, i);
        const char *difference = compare(&seen, cursor_name(parameter_cursor), clang_getCursorType(parameter_cursor),
                                         clang_getCursorType(clang_Cursor_getArgument(*device, i)));
        if (difference) same = reject(parameter_cursor, host, difference);
    }
    return same;
}

bool check_layouts(const Ast *host, const Ast *device) {
    bool same = true;
    EACH(nam, host->nams) same &= check_nam(*nam, device);
    return same;
}
