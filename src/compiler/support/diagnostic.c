/* Prints diagnostics in clang's style, with a caret under the source line. */
#include "support/diagnostic.h"

#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *find_line(const char *text, unsigned line) {
    if (starts_with(text, "\xEF\xBB\xBF")) text += 3;
    for (; text && line > 1; line--) {
        text = strchr(text, '\n');
        if (text) text++;
    }
    return text;
}

static void show_source(Location at) {
    Buffer source = {0};
    if (!at.file || !at.line || !read_file(at.file, &source)) return;
    const char *line = find_line(source.at, at.line);
    if (!line) return;
    size_t length = strcspn(line, "\r\n");
    fprintf(stderr, "%5u | %.*s\n      | ", at.line, (int)length, line);
    for (size_t i = 0; i + 1 < at.column && i < length; i++) {
        bool continues_character = (line[i] & 0xC0) == 0x80;
        if (!continues_character) fputc(line[i] == '\t' ? '\t' : ' ', stderr);
    }
    fputs("^\n", stderr);
}

void print_diagnostic(Location at, const char *label, int code, const char *pattern, ...) {
    if (at.file) fprintf(stderr, "%s:%u:%u: ", at.file, at.line, at.column);
    fprintf(stderr, "%s%s: ", label, code ? format("[E%04d]", code) : "");
    va_list arguments;
    va_start(arguments, pattern);
    vfprintf(stderr, pattern, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    show_source(at);
}
