/* Strings and growing runs of bytes, in the pool. */
#ifndef NAM_SUPPORT_TEXT_H
#define NAM_SUPPORT_TEXT_H

#include "support/pool.h"

/* Zero is empty. Once anything was appended, a NUL follows the last byte. */
typedef LIST(char) Buffer;
typedef LIST(const char *) StringList;

void buffer_append(Buffer *to, const void *bytes, size_t count);
void buffer_printf(Buffer *to, const char *pattern, ...) __attribute__((format(printf, 2, 3)));

char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

bool equal(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* Whether `test`, which is one of those three, holds for the text and any string of an array. */
#define ANY_OF(test, text, array) holds_for_any(test, text, array, COUNT_OF(array))
bool holds_for_any(bool (*test)(const char *, const char *), const char *text, const char *const *others, size_t count);

/* FNV-1a. Start from HASH_START, or go on from an earlier hash. */
#define HASH_START UINT64_C(0xCBF29CE484222325)
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);

/* Appends a whole file. False, with errno set, if it cannot be read. */
bool read_file(const char *path, Buffer *to);

#endif
