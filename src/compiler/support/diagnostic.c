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

__attribute__((format(printf, 3, 0))) static void report(Location at, const char *label, const char *pattern,
                                                         va_list arguments) {
    if (at.file) fprintf(stderr, "%s:%u:%u: ", at.file, at.line, at.column);
    fprintf(stderr, "%s: ", label);
    vfprintf(stderr, pattern, arguments);
    fputc('\n', stderr);
    show_source(at);
}

void report_error(Location at, ErrorCode code, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    report(at, format("error[E%04d]", (int)code), pattern, arguments);
    va_end(arguments);
}

void report_note(Location at, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    report(at, "note", pattern, arguments);
    va_end(arguments);
}

void report_help(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    report((Location){0}, "help", pattern, arguments);
    va_end(arguments);
}
