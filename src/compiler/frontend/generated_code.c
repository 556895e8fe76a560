/* What the generators of C share. */
#include "frontend/frontend.h"

#include <ctype.h>
#include <string.h>

/* A question mark could start a trigraph. */
const char *string_literal(const char *bytes, size_t count) {
    Buffer text = {0};
    buffer_append(&text, "\"", 1);
    for (size_t i = 0; i < count; i++) {
        unsigned char c = (unsigned char)bytes[i];
        char escape[] = {'\\', (char)('0' + (c >> 6)), (char)('0' + (c >> 3 & 7)), (char)('0' + (c & 7))};
        bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
        buffer_append(&text, is_plain ? &bytes[i] : escape, is_plain ? 1 : sizeof escape);
    }
    buffer_append(&text, "\"", 1);
    return text.at;
}

static bool is_identifier_byte(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80); }

/* The #line keeps coverage tools and debuggers from seeing lines past the end of the user's file. */
const char *isolate_code(Buffer code) {
    Buffer out = {0};
    buffer_printf(&out, "#pragma clang diagnostic ignored \"-Weverything\"\n#line 1 \"<namcc>\"\n");
    for (const char *c = code.at; *c;) {
        int length = 0;
        while (is_identifier_byte(c[length])) length++;
        if (length && !isdigit((unsigned char)*c) && !equal(format("%.*s", length, c), "defined"))
            buffer_printf(&out, "#undef %.*s\n", length, c);
        if (*c == '"') c = strchr(c + 1, '"') ?: c;
        c += length ?: 1;
    }
    buffer_printf(&out, "#define typeof __typeof__\n"); /* libclang prints the first even under -std=c11 */
    buffer_append(&out, code.at, code.count);
    return out.at;
}

void force_definition(Buffer *code, const Signature *nam) {
    if (nam->is_inline && !nam->is_static) buffer_printf(code, "extern __typeof__(%s) %s;\n", nam->name, nam->name);
}
