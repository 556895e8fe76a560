/* Parameters whose types have lengths that are known only at run time. The launch stub evaluates those lengths, which
 * may name the nam's earlier parameters, and passes the count of elements beside the pointer. */
#include "frontend/types.h"

#include <string.h>

/* libclang cannot print an expression, but it can print a type. An array's spelling is its elements' with one more pair
 * of brackets. */
const char *outer_length(CXType array) {
    const char *whole = spelling_of(array), *inner = spelling_of(inner_type(array));
    size_t added = strlen(whole) - strlen(inner);
    for (size_t at = 0; added <= strlen(whole) && at <= strlen(inner) && !strncmp(whole, inner, at); at++)
        if (whole[at] == '[' && equal(whole + at + added, inner + at))
            return format("%.*s", (int)added - 2, whole + at + 1);
    return NULL;
}

static const char *without_keywords(const char *length) {
    static const char *const keywords[] = {"static ", "const ", "volatile ", "restrict ", "__restrict "};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (starts_with(length, keywords[i])) return without_keywords(length + strlen(keywords[i]));
    return length;
}

static bool is_same_in_all_cells(CXCursor use) {
    const char *name = cursor_name(use);
    if (use.kind == CXCursor_CallExpr) return equal(name, "nam_cell_count");
    CXCursor record = clang_getCursorSemanticParent(clang_getCursorReferenced(use));
    return use.kind == CXCursor_MemberRefExpr && equal(cursor_name(record), "nam_space") && starts_with(name, "size_");
}

static enum CXChildVisitResult find_pointer_use(CXCursor use, CXCursor parent, CXClientData unused) {
    (void)parent;
    (void)unused;
    if (use.kind == CXCursor_UnaryExpr || is_same_in_all_cells(use)) return CXChildVisit_Continue; /* as in sizeof */
    CXType type = clang_getCursorType(use);
    bool is_parameter = use.kind == CXCursor_DeclRefExpr && clang_getCursorReferenced(use).kind == CXCursor_ParmDecl;
    bool is_address = (is_pointer(type) && !is_function_pointer(type)) || (is_parameter && is_array(type));
    return is_address && (is_parameter || use.kind == CXCursor_MemberRefExpr) ? CXChildVisit_Break
                                                                              : CXChildVisit_Recurse;
}

bool host_knows_lengths(CXCursor parameter) { return !clang_visitChildren(parameter, find_pointer_use, NULL); }

static bool names(const char *code, const char *name) {
    StringList words = split_text(code, " ()[]{},;.*/%+-<>=!&|^~?:");
    return holds_for_any(equal, name, words.at, words.count);
}

/* Puts before some code the earlier parameters that it may name. The stub's own are __nam_launch and then __nam_0
 * onwards, and its arrays have no type. */
static const char *with_earlier(CXCursor function, size_t count, const char *code) {
    for (unsigned i = (unsigned)count + 1; i-- > 0;) {
        CXCursor earlier = clang_Cursor_getArgument(function, i);
        CXType type = clang_getCursorType(earlier);
        const char *name = cursor_name(earlier), *own = i ? format("__nam_%u", i - 1) : "__nam_launch";
        if (!*name || !names(code, name)) continue;
        if (is_array(type) || (is_pointer(type) && is_array(inner_type(type))))
            code = format("__typeof__(%s) *%s = (void *)%s; %s", spelling_of(inner_type(type)), name, own, code);
        else
            code = format("__auto_type %s = %s; %s", name, own, code);
    }
    return code;
}

const char *count_of_elements(CXCursor parameter, size_t index, CXType *type) {
    const char *count = "1";
    for (; type->kind == CXType_VariableArray; *type = inner_type(*type)) {
        const char *length = outer_length(*type);
        if (!length) return NULL;
        count = format("nam_times_(%s, (long long)(%s))", count, without_keywords(length));
    }
    return format("__extension__({ %s; })", with_earlier(clang_getCursorSemanticParent(parameter), index, count));
}
