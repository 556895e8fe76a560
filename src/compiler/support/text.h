/* Strings and growable byte buffers. All are allocated from the pool. */
#pragma once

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

/* Adds a string to a list, unless the list has it. Returns whether it is new. */
bool add_once(StringList *list, const char *text);

/* The pieces of the text that lie between any of the separators, without the empty ones. */
StringList split_text(const char *text, const char *separators);

/* 128-bit FNV-1a. Start from HASH_START, or go on from an earlier hash. fold_hash makes it short enough for a name. */
__extension__ typedef unsigned __int128 Hash;
#define HASH_START ((Hash)0x6C62272E07BB0142 << 64 | 0x62B821756295C58D)
Hash hash_bytes(Hash hash, const void *bytes, size_t count);
static inline uint64_t fold_hash(Hash hash) { return (uint64_t)(hash >> 64 ^ hash); }

/* Goes on with a string and its end, which keeps it apart from the next. */
Hash hash_text(Hash hash, const char *text);

/* Append a whole file, or the rest of an open one. False, with errno set, if it cannot be read. */
bool read_file(const char *path, Buffer *to);
bool read_to_end(int file, Buffer *to);
