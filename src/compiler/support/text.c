/* Strings and byte buffers. */
#include "support/text.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Returns room for `count` more bytes and a NUL. */
static char *extend(Buffer *to, size_t count) {
    if (!to->at || to->count + count >= to->room) {
        to->room = 2 * to->count + count + 1;
        char *grown = pool_alloc(to->room);
        if (to->at) memcpy(grown, to->at, to->count);
        to->at = grown;
    }
    to->count += count;
    to->at[to->count] = 0;
    return to->at + to->count - count;
}

void buffer_append(Buffer *to, const void *bytes, size_t count) {
    char *end = extend(to, count);
    if (count) memcpy(end, bytes, count);
}

__attribute__((format(printf, 2, 0))) static void append_formatted(Buffer *to, const char *pattern, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(NULL, 0, pattern, copy);
    va_end(copy);
    size_t count = length < 0 ? 0 : (size_t)length;
    vsnprintf(extend(to, count), count + 1, pattern, arguments);
}

void buffer_printf(Buffer *to, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    append_formatted(to, pattern, arguments);
    va_end(arguments);
}

char *format(const char *pattern, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, pattern);
    append_formatted(&text, pattern, arguments);
    va_end(arguments);
    return text.at;
}

bool equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && equal(text + length - suffix_length, suffix);
}

bool holds_for_any(bool (*test)(const char *, const char *), const char *text, const char *const *others,
                   size_t count) {
    for (size_t i = 0; i < count; i++)
        if (test(text, others[i])) return true;
    return false;
}

bool add_once(StringList *list, const char *text) {
    if (holds_for_any(equal, text, list->at, list->count)) return false;
    PUSH(*list, text);
    return true;
}

StringList split_text(const char *text, const char *separators) {
    StringList pieces = {0};
    for (char *rest = format("%s", text), *piece; (piece = strsep(&rest, separators));)
        if (*piece) PUSH(pieces, piece);
    return pieces;
}

Hash hash_bytes(Hash hash, const void *bytes, size_t count) {
    const Hash prime = (Hash)1 << 88 | 0x13B;
    for (size_t i = 0; i < count; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * prime;
    return hash;
}

Hash hash_text(Hash hash, const char *text) { return hash_bytes(hash, text, strlen(text) + 1); }

bool read_to_end(int file, Buffer *to) {
    char chunk[1 << 14];
    for (ssize_t count; (count = read(file, chunk, sizeof chunk)) >= 0;) {
        buffer_append(to, chunk, (size_t)count);
        if (!count) return true;
    }
    return false;
}

bool read_file(const char *path, Buffer *to) {
    int file = open(path, O_RDONLY);
    bool is_whole = file >= 0 && read_to_end(file, to);
    if (file >= 0) close(file);
    return is_whole;
}
