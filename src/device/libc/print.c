/* printf and its kin. A call appends one record (abi/print.h) to the status block, and the host formats it later.
 *
 * A record is walked twice by the same code: once to measure it, and once to write it into the room reserved. */
#include "abi/print.h"
#include "conversion.h"
#include "device/intrinsics.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* A stream is its number. glibc's header declares these two as variables, hence the labels. */
FILE *const constant_stdout __asm__("stdout") = (FILE *)NAM_PRINT_STDOUT;
FILE *const constant_stderr __asm__("stderr") = (FILE *)NAM_PRINT_STDERR;

INLINE bool is_stream(const FILE *stream) { return stream == constant_stdout || stream == constant_stderr; }

/* Adding never retries, so a million cells can print at once. The one cell whose record crosses the capacity takes the
 * count back, and with it the additions of those that came after it, which have all failed. */
INLINE bool claim_by_adding(uint32_t *used, uint32_t capacity, uint32_t size, uint32_t *offset) {
    *offset = __atomic_fetch_add(used, size, __ATOMIC_RELAXED);
    if (*offset <= capacity - size) return true;
    if (*offset <= capacity) __atomic_store_n(used, *offset, __ATOMIC_RELAXED);
    return false;
}

INLINE bool claim(nam_status_block *status, size_t size, uint32_t *offset) {
    enum { SMALL_RECORD = 1024 }; /* failed additions of larger ones could wrap the count around */
    uint32_t *used = &status->print_used, capacity = status->print_capacity;
    *offset = __atomic_load_n(used, __ATOMIC_RELAXED);
    while (*offset + size <= capacity) {
        if (size <= SMALL_RECORD) return claim_by_adding(used, capacity, (uint32_t)size, offset);
        if (__atomic_compare_exchange_n(used, offset, *offset + (uint32_t)size, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return true;
    }
    return false;
}

/* Room for a record, or NULL. namcc knows that a nam prints by its reaching this function. */
uint64_t *__nam_print_reserve(size_t size);
__attribute__((noinline)) uint64_t *__nam_print_reserve(size_t size) {
    nam_status_block *status = (nam_status_block *)__nam_header()->status;
    uint32_t offset;
    if (claim(status, size, &offset)) return (uint64_t *)((char *)(status + 1) + offset);
    __atomic_fetch_add(&status->print_dropped, 1, __ATOMIC_RELAXED);
    return NULL;
}

typedef struct {
    uint64_t *words; /* NULL while measuring */
    size_t count, capacity;
} writer;

enum { HEADER_WORDS = sizeof(nam_print_record) / sizeof(uint64_t) };

/* The capacity matters if another cell lengthens a string between the two walks. */
INLINE void put_word(writer *out, uint64_t word) {
    if (out->count < out->capacity) out->words[out->count] = word;
    out->count++;
}

INLINE void put_string(writer *out, string text) {
    uint64_t word = 0;
    for (size_t i = 0;; i++) {
        uint8_t c = character_at(text, i);
        word |= (uint64_t)c << i % 8 * 8;
        if (!c || i % 8 == 7) put_word(out, word), word = 0;
        if (!c) return;
    }
}

/* Ends a walk. After the first it reserves room, and returns whether there is to be a second. */
INLINE bool needs_writing(writer *out, const FILE *stream) {
    if (out->words) return false;
    size_t size = out->count * sizeof(uint64_t);
    *out = (writer){__nam_print_reserve(size), HEADER_WORDS, out->count};
    if (out->words) *(nam_print_record *)out->words = (nam_print_record){(uint32_t)size, (uint32_t)(uintptr_t)stream};
    return out->words;
}

INLINE void put_argument(writer *out, conversion c, va_list *arguments) {
    if (c.flags & WIDTH_IS_ARGUMENT) put_word(out, (uint64_t)c.width);
    if (c.flags & PRECISION_IS_ARGUMENT) put_word(out, (uint64_t)c.precision);
    switch (c.letter) {
    case 'd':
    case 'i': put_word(out, next_integer(arguments, c.bits, true)); break;
    case 'u':
    case 'o':
    case 'x':
    case 'X':
    case 'b':
    case 'B': put_word(out, next_integer(arguments, c.bits, false)); break;
    case 'c': put_word(out, (uint64_t)va_arg(*arguments, int)); break;
    case 'p':
    case 'n': put_word(out, (uintptr_t)va_arg(*arguments, void *)); break;
    case 'a':
    case 'A':
    case 'e':
    case 'E':
    case 'f':
    case 'F':
    case 'g':
    case 'G': put_word(out, next_double_bits(arguments)); break;
    case 's': put_string(out, next_string(arguments, c)); break;
    default: break;
    }
}

/* Returns 0, not a length: nothing has been formatted yet. */
__attribute__((noinline)) int vfprintf(FILE *stream, const char *format, va_list list) {
    if (!is_stream(stream)) return EOF;
    writer out = {.count = HEADER_WORDS};
    do {
        va_list arguments;
        va_copy(arguments, list);
        put_string(&out, (string){format, SIZE_MAX, false});
        for (const char *at = format; *at;)
            if (*at++ == '%') put_argument(&out, read_conversion(&at, &arguments), &arguments);
        va_end(arguments);
    } while (needs_writing(&out, stream));
    return out.words ? 0 : EOF;
}

int vprintf(const char *format, va_list list) { return vfprintf(constant_stdout, format, list); }

#define PRINT_VARIADIC(stream, format)           \
    va_list list;                                \
    va_start(list, format);                      \
    int result = vfprintf(stream, format, list); \
    va_end(list);                                \
    return result

int fprintf(FILE *stream, const char *format, ...) { PRINT_VARIADIC(stream, format); }
int printf(const char *format, ...) { PRINT_VARIADIC(constant_stdout, format); }

/* The rest write their records directly, which spares them the parser. Their formats fit one word. */
#define SHORT_FORMAT(letter, ending) ('%' | (letter) << 8 | (ending) << 16)

static int print_text(FILE *stream, const char *text, size_t limit, char ending) {
    if (!is_stream(stream)) return EOF;
    writer out = {.count = HEADER_WORDS};
    do {
        put_word(&out, (uint64_t)SHORT_FORMAT('s', ending));
        put_string(&out, (string){text, limit, false});
    } while (needs_writing(&out, stream));
    return out.words ? 0 : EOF;
}

int fputs(const char *text, FILE *stream) { return print_text(stream, text, SIZE_MAX, 0); }
int puts(const char *text) { return print_text(constant_stdout, text, SIZE_MAX, '\n'); }

/* One record, so that other cells' text cannot come between its parts. */
void perror(const char *label) {
    const char *message = strerror(errno);
    bool has_label = label && *label;
    writer out = {.count = HEADER_WORDS};
    do {
        put_string(&out, (string){has_label ? "%s: %s\n" : "%s\n", SIZE_MAX, false});
        if (has_label) put_string(&out, (string){label, SIZE_MAX, false});
        put_string(&out, (string){message, SIZE_MAX, false});
    } while (needs_writing(&out, constant_stderr));
}

int fputc(int c, FILE *stream) {
    if (!is_stream(stream)) return EOF;
    writer out = {.count = HEADER_WORDS};
    do {
        put_word(&out, SHORT_FORMAT('c', 0));
        put_word(&out, (unsigned char)c);
    } while (needs_writing(&out, stream));
    return out.words ? (unsigned char)c : EOF;
}

int putc(int c, FILE *stream) { return fputc(c, stream); }
int putchar(int c) { return fputc(c, constant_stdout); }
int fflush(FILE *stream) { return !stream || is_stream(stream) ? 0 : EOF; }

size_t fwrite(const void *data, size_t size, size_t count, FILE *stream) {
    const char *bytes = data;
    for (size_t done = 0, total = size * count; done < total;) {
        size_t length = strnlen(bytes + done, total - done);
        if ((length ? print_text(stream, bytes + done, length, 0) : fputc(0, stream)) == EOF) return done / size;
        done += length ? length : 1;
    }
    return size ? count : 0;
}
