/* Prints diagnostics in clang's style, with a caret under the source line. */
#include "support/diagnostic.h"

#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *copy_of_standard_input;

/* The number of the line after this one. A `#line` that names no file renumbers those of its own. */
static unsigned next_number(const char *line, unsigned number) {
    if (!starts_with(line, "#line ")) return number + 1;
    char *end;
    unsigned long given = strtoul(line + strlen("#line "), &end, 10);
    return given && !strcspn(end, "\r\n") ? (unsigned)given : number + 1;
}

/* The last one with that number. */
const char *source_line(Location at) {
    Buffer text = {0};
    const char *path = at.file && equal(at.file, "<stdin>") ? copy_of_standard_input : at.file;
    if (!path || !at.line || !read_file(path, &text)) return "";
    const char *line = text.at + (starts_with(text.at, "\xEF\xBB\xBF") ? 3 : 0); /* a byte order mark */
    const char *found = "";
    for (unsigned number = 1; *line; line += *line == '\n') {
        if (number == at.line) found = line;
        number = next_number(line, number);
        line += strcspn(line, "\n");
    }
    return format("%.*s", (int)strcspn(found, "\r\n"), found);
}

static void show_source(Location at) {
    const char *line = source_line(at);
    if (!*line) return;
    fprintf(stderr, "%5u | %s\n      | ", at.line, line);
    for (size_t i = 0; i + 1 < at.column && line[i]; i++) {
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
