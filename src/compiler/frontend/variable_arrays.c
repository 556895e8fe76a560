/* Parameters whose types have lengths that are known only at run time. The launch stub evaluates those lengths, which
 * may name the nam's earlier parameters, and passes the count of elements beside the pointer. */
#include "frontend/types.h"

#include <string.h>

/* libclang cannot print an expression, but it can print a type. An array's spelling is its elements' with one more pair
 * of brackets. */
static const char *outer_length(CXType array) {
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

/* The stub's own parameters are __nam_launch and then __nam_0 onwards. */
static const char *declare_earlier(CXCursor function, size_t count) {
    Buffer code = {0};
    for (unsigned i = 0; i <= count; i++) {
        const char *name = cursor_name(clang_Cursor_getArgument(function, i));
        if (*name)
            buffer_printf(&code, "__attribute__((unused)) __auto_type %s = __nam_%s; ", name,
                          i ? format("%u", i - 1) : "launch");
    }
    return code.at ?: "";
}

const char *count_of_elements(CXCursor parameter, size_t index, CXType *type) {
    const char *count = "1";
    for (; type->kind == CXType_VariableArray; *type = inner_type(*type)) {
        const char *length = outer_length(*type);
        if (!length) return NULL;
        count = format("nam_times_(%s, (long long)(%s))", count, without_keywords(length));
    }
    return format("__extension__({ %s%s; })", declare_earlier(clang_getCursorSemanticParent(parameter), index), count);
}
