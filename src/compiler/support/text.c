#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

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

bool read_file(const char *path, Buffer *to) {
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    char chunk[1 << 14];
    size_t count;
    do {
        count = fread(chunk, 1, sizeof chunk, file);
        buffer_append(to, chunk, count);
    } while (count == sizeof chunk);
    bool whole = !ferror(file);
    fclose(file);
    return whole;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3;
    return hash;
}
