/* <string.h> and <strings.h> in the C locale. namcc itself provides memcpy, memmove and memset.
 *
 * Everything goes a byte at a time and reads nothing past its operands' ends, so it works in every kind of memory. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

typedef unsigned char byte;

void *memchr(const void *memory, int c, size_t size) {
    const byte *bytes = memory;
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == (byte)c) return (void *)(bytes + i);
    return NULL;
}

void *memrchr(const void *memory, int c, size_t size) {
    const byte *bytes = memory;
    while (size--)
        if (bytes[size] == (byte)c) return (void *)(bytes + size);
    return NULL;
}

int memcmp(const void *left, const void *right, size_t size) {
    const byte *a = left, *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i]) return a[i] - b[i];
    return 0;
}

int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }
void bzero(void *memory, size_t size) { __builtin_memset(memory, 0, size); }
void *mempcpy(void *to, const void *from, size_t size) { return (byte *)__builtin_memcpy(to, from, size) + size; }

void *memccpy(void *to, const void *from, int c, size_t size) {
    const byte *last = memchr(from, c, size);
    void *end = mempcpy(to, from, last ? (size_t)(last - (const byte *)from) + 1 : size);
    return last ? end : NULL;
}

void *memmem(const void *memory, size_t size, const void *pattern, size_t pattern_size) {
    const byte *bytes = memory;
    for (size_t i = 0; pattern_size <= size && i <= size - pattern_size; i++)
        if (!memcmp(bytes + i, pattern, pattern_size)) return (void *)(bytes + i);
    return NULL;
}

size_t strnlen(const char *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length]) length++;
    return length;
}

size_t strlen(const char *text) { return (size_t)(strchrnul(text, 0) - text); }

char *stpcpy(char *to, const char *from) {
    while ((*to = *from++)) to++;
    return to;
}

char *strcpy(char *to, const char *from) {
    stpcpy(to, from);
    return to;
}

char *stpncpy(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    return __builtin_memset(mempcpy(to, from, length), 0, size - length);
}

char *strncpy(char *to, const char *from, size_t size) {
    stpncpy(to, from, size);
    return to;
}

char *strcat(char *to, const char *from) {
    stpcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t limit) {
    *(char *)mempcpy(to + strlen(to), from, strnlen(from, limit)) = 0;
    return to;
}

static int compare(const char *left, const char *right, size_t limit, bool ignores_case) {
    for (size_t i = 0; i < limit; i++) {
        int a = (byte)left[i], b = (byte)right[i];
        int difference = ignores_case ? tolower(a) - tolower(b) : a - b;
        if (difference || !a) return difference;
    }
    return 0;
}

int strncmp(const char *left, const char *right, size_t limit) { return compare(left, right, limit, false); }
int strncasecmp(const char *left, const char *right, size_t limit) { return compare(left, right, limit, true); }
int strcmp(const char *left, const char *right) { return strncmp(left, right, SIZE_MAX); }
int strcasecmp(const char *left, const char *right) { return strncasecmp(left, right, SIZE_MAX); }
int strcoll(const char *left, const char *right) { return strcmp(left, right); }

size_t strxfrm(char *to, const char *from, size_t size) {
    size_t length = strlen(from);
    if (length < size) stpcpy(to, from);
    return length;
}

char *strchrnul(const char *text, int c) {
    while (*text && *text != (char)c) text++;
    return (char *)text;
}

char *strchr(const char *text, int c) {
    char *found = strchrnul(text, c);
    return *found == (char)c ? found : NULL;
}

char *strrchr(const char *text, int c) { return memrchr(text, c, strlen(text) + 1); }

static size_t span(const char *text, const char *set, bool of_members) {
    size_t length = 0;
    while (text[length] && (strchr(set, text[length]) != NULL) == of_members) length++;
    return length;
}

size_t strspn(const char *text, const char *set) { return span(text, set, true); }
size_t strcspn(const char *text, const char *set) { return span(text, set, false); }

char *strpbrk(const char *text, const char *set) {
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

static char *search(const char *text, const char *pattern, bool ignores_case) {
    size_t length = strlen(pattern);
    for (; compare(text, pattern, length, ignores_case); text++)
        if (!*text) return NULL;
    return (char *)text;
}

char *strstr(const char *text, const char *pattern) { return search(text, pattern, false); }
char *strcasestr(const char *text, const char *pattern) { return search(text, pattern, true); }

char *strsep(char **rest, const char *delimiters) {
    char *token = *rest, *end = token ? strpbrk(token, delimiters) : NULL;
    if (end) *end++ = 0;
    *rest = end;
    return token;
}

char *strtok_r(char *text, const char *delimiters, char **rest) {
    if (!text) text = *rest;
    if (!text) return NULL;
    char *token = text + strspn(text, delimiters), *end = token + strcspn(token, delimiters);
    *rest = end + (*end != 0); /* as in glibc, it stays at the end of the text */
    if (*end) *end = 0;
    return *token ? token : NULL;
}

char *strtok(char *text, const char *delimiters) {
    static _Thread_local char *rest;
    return strtok_r(text, delimiters, &rest);
}

int ffs(int x) { return __builtin_ffs(x); }
int ffsl(long x) { return __builtin_ffsl(x); }
int ffsll(long long x) { return __builtin_ffsll(x); }
