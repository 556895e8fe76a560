/* Finds the `target` directives among the lines of a source, and puts their replacements in. */
#include "driver/pragmas/reading.h"

#include <string.h>

/* The length of a backslash and the end of its line, or 0. */
static size_t splice_length(const char *at) { return starts_with(at, "\\\n") ? 2 : starts_with(at, "\\\r\n") ? 3 : 0; }

static const char *end_of_line(const char *at, const char *end) {
    while (at < end && *at != '\n') at += splice_length(at) ?: 1;
    return at;
}

/* The line without splices, comments and the blanks at its ends, such as a carriage return; or NULL if a comment
 * reaches beyond it. */
static const char *plain_line(const char *at, const char *end) {
    Buffer spliced = {0}, plain = {0};
    for (; at < end; at += splice_length(at) ?: 1)
        if (!splice_length(at)) PUSH(spliced, *at);
    PUSH(spliced, 0);
    for (at = spliced.at; *at && !starts_with(at, "//"); at++) {
        bool is_comment = starts_with(at, "/*");
        if (starts_with(at, "*/") || (is_comment && !(at = strstr(at + 2, "*/")))) return NULL;
        PUSH(plain, is_comment ? ' ' : *at);
        at += is_comment;
    }
    PUSH(plain, 0);
    return trimmed(plain.at, plain.at + plain.count - 1);
}

/* What follows the word, or NULL if the text is NULL or starts with another. */
static const char *after_word(const char *text, const char *word) {
    if (!text) return NULL;
    const char *begin = skip_blanks(text), *end = skip_name(begin);
    return equal(trimmed(begin, end), word) ? end : NULL;
}

static const char *replacement_of(const PragmaSource *file, const char *line, const char *end) {
    const char *plain = *skip_blanks(line) == '#' ? plain_line(line, end) : NULL;
    if (!plain) return NULL;
    const char *clauses = after_word(after_word(after_word(plain + 1, "pragma"), "omp"), "target");
    if (after_word(clauses, "update")) return spell_out_update(file, after_word(clauses, "update"));
    return clauses && !file->is_before_openmp_5 ? map_last_values(clauses) : NULL;
}

Buffer rewrite_pragmas(const PragmaSource *file) {
    Buffer source = file->text, result = {0};
    if (!source.count) return source;
    const char *copied = source.at, *end = source.at + source.count;
    for (const char *line = source.at, *next; line < end; line = next + 1) {
        next = end_of_line(line, end);
        const char *code = replacement_of(file, line, next);
        if (!code) continue;
        buffer_append(&result, copied, (size_t)(line - copied));
        buffer_printf(&result, "%s", code);
        for (; line < next; line++)
            if (*line == '\n') buffer_printf(&result, "\n");
        copied = next;
    }
    if (!result.count) return source;
    buffer_append(&result, copied, (size_t)(end - copied));
    return result;
}
