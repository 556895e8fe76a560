/* sscanf and vsscanf, as glibc has them in the C locale. <stdio.h> renames them to __isoc99_NAME, or from glibc 2.38 to
 * __isoc23_NAME, whose %i takes a 0b prefix too. All are defined here, so this file must not include that header. */
#include "device/inline.h"
#include "numerals.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stddef.h>

enum { END_OF_INPUT = -1 };

typedef struct {
    bool is_skipped;
    size_t width; /* SIZE_MAX for none */
    int size;     /* of an integer, in bytes; 8 stands for a double or a wide character too */
    bool is_long_double;
    char letter;
    const char *set; /* of %[, from just after the bracket */
} directive;

/* The input of one conversion, which ends at its width. */
typedef struct {
    const char *at;
    size_t left;
} field;

INLINE char next(const field *in) { return in->left ? *in->at : 0; }
INLINE void advance(field *in) { in->at++, in->left--; }

/* Takes a character if it is this one, in either case. */
static bool take(field *in, char lower) {
    bool matches = tolower(next(in)) == lower;
    if (matches) advance(in);
    return matches;
}

/* Returns whether the sign is a minus. */
static bool take_sign(field *in) { return !take(in, '+') && take(in, '-'); }

static bool take_word(field *in, const char *word) {
    while (*word && take(in, *word)) word++;
    return !*word;
}

static bool take_digits(field *in, int base) {
    const char *first = in->at;
    while (digit_value(next(in)) < base) advance(in);
    return in->at != first;
}

/* `*format` is just past the percent sign. A letter of 0 means that the directive is cut short. */
static directive read_directive(const char **format) {
    const char *at = *format;
    directive d = {.size = 4};
    for (; *at == '*' || *at == '\''; at++) d.is_skipped |= *at == '*';
    for (; isdigit(*at); at++)
        if (d.width < SIZE_MAX / 100) d.width = d.width * 10 + (size_t)(*at - '0');
    for (; *at == 'h' || *at == 'l' || *at == 'L' || *at == 'q' || *at == 'j' || *at == 'z' || *at == 't'; at++) {
        d.is_long_double = *at == 'L' || *at == 'q' || (*at == 'l' && d.size == 8);
        d.size = *at != 'h' ? 8 : d.size == 2 ? 1 : 2;
    }
    d.letter = *at;
    if (!d.width) d.width = d.letter == 'c' ? 1 : SIZE_MAX;
    if (d.letter == '[') {
        d.set = ++at;
        at += *at == '^';
        for (at += *at == ']'; *at && *at != ']';) at++;
    }
    if (!*at) d.letter = 0;
    *format = at + (*at != 0);
    return d;
}

static bool is_in_set(const char *set, unsigned char c) {
    bool is_inverted = *set == '^', is_listed = false;
    const unsigned char *first = (const unsigned char *)set + is_inverted;
    for (const unsigned char *at = first; at == first || *at != ']'; at++) {
        bool is_range = *at == '-' && at != first && at[1] != ']' && at[-1] <= at[1];
        is_listed |= is_range ? c >= at[-1] && c <= at[1] : c == *at;
    }
    return is_listed != is_inverted;
}

INLINE void store(void *target, size_t index, int size, uint64_t bits) {
    if (!target) return;
    if (size == 1) ((uint8_t *)target)[index] = (uint8_t)bits;
    if (size == 2) ((uint16_t *)target)[index] = (uint16_t)bits;
    if (size == 4) ((uint32_t *)target)[index] = (uint32_t)bits;
    if (size == 8) ((uint64_t *)target)[index] = bits;
}

static bool scan_text(field *in, const directive *d, void *target) {
    int size = d->size == 8 ? (int)sizeof(wchar_t) : 1;
    size_t count = 0;
    for (unsigned char c; (c = (unsigned char)next(in)); advance(in)) {
        if (d->letter == 's' ? isspace(c) : d->letter == '[' && !is_in_set(d->set, c)) break;
        store(target, count++, size, c);
    }
    if (count && d->letter != 'c') store(target, count, size, 0);
    return count;
}

/* 0 if the numeral's own prefix says. */
static int base_of(char letter) {
    return letter == 'i' ? 0 : letter == 'o' ? 8 : letter == 'b' ? 2 : letter == 'd' || letter == 'u' ? 10 : 16;
}

static bool scan_integer(field *in, char letter, bool allows_binary, uint64_t *bits) {
    *bits = 0;
    if (letter == 'p' && next(in) == '(') return take_word(in, "(nil)");
    bool is_negative = take_sign(in), has_digits = take(in, '0'), overflowed = false;
    int base = base_of(letter);
    if (has_digits && (!base || base == 16) && take(in, 'x'))
        base = 16;
    else if (has_digits && ((!base && allows_binary) || base == 2) && take(in, 'b'))
        base = 2;
    else if (!base)
        base = has_digits ? 8 : 10;
    for (int digit; (digit = digit_value(next(in))) < base; advance(in), has_digits = true) {
        overflowed |= __builtin_mul_overflow(*bits, (uint64_t)base, bits);
        overflowed |= __builtin_add_overflow(*bits, (uint64_t)digit, bits);
    }
    uint64_t limit = letter == 'd' || letter == 'i' ? (uint64_t)INT64_MAX + is_negative : UINT64_MAX;
    if (overflowed || *bits > limit)
        errno = ERANGE, *bits = limit;
    else if (is_negative)
        *bits = -*bits;
    return has_digits;
}

/* An exponent with no digits is consumed, and counts for nothing. */
static bool take_real(field *in) {
    take_sign(in);
    if (take(in, 'n')) return take_word(in, "an");
    if (take(in, 'i')) return take_word(in, "nf") && (!take(in, 'i') || take_word(in, "nity"));
    bool has_digits = take(in, '0'), is_hexadecimal = has_digits && take(in, 'x');
    int base = is_hexadecimal ? 16 : 10;
    has_digits = take_digits(in, base) || (has_digits && !is_hexadecimal);
    if (take(in, '.')) has_digits |= take_digits(in, base);
    if (has_digits && take(in, is_hexadecimal ? 'p' : 'e')) take_sign(in), take_digits(in, 10);
    return has_digits;
}

INLINE bool is_one_of(char letter, const char *letters) {
    while (*letters && *letters != letter) letters++;
    return *letters;
}

static bool convert(field *in, const directive *d, bool allows_binary, void *target) {
    if (d->letter == 'c' || d->letter == 's' || d->letter == '[') return scan_text(in, d, target);
    const char *start = in->at;
    int size = d->letter == 'p' ? 8 : d->size;
    uint64_t bits;
    if (is_one_of(d->letter, "aefgAEFG")) {
        if (!take_real(in) || (d->is_long_double && target)) return false;
        size = size == 8 ? 8 : 4;
        bits = __nam_parse_real(start, in->at, NULL, size == 8);
    } else if (!is_one_of(d->letter, "diuoxXpb") || !scan_integer(in, d->letter, allows_binary, &bits)) {
        return false;
    }
    store(target, 0, size, bits);
    return true;
}

static int scan(const char *text, const char *format, bool allows_binary, va_list arguments) {
    const char *at = text;
    int count = 0;
    while (*format) {
        bool is_space = isspace(*format), is_literal = *format != '%';
        directive d = {.letter = *format++};
        if (!is_literal) d = read_directive(&format);
        if (!d.letter) break;
        if (is_literal ? is_space : !is_one_of(d.letter, "c[n"))
            while (isspace(*at)) at++;
        if (is_space) continue;
        void *target = is_literal || d.is_skipped || d.letter == '%' ? NULL : va_arg(arguments, void *);
        if (!is_literal && d.letter == 'n') {
            store(target, 0, d.size, (uint64_t)(at - text));
            continue;
        }
        if (!*at) return count ? count : END_OF_INPUT;
        field in = {at, d.width};
        if (is_literal || d.letter == '%' ? *in.at++ != d.letter : !convert(&in, &d, allows_binary, target)) break;
        at = in.at;
        count += target != NULL;
    }
    return count;
}

#define SCANNERS(prefix, allows_binary)                                            \
    int prefix##vsscanf(const char *text, const char *format, va_list arguments);  \
    int prefix##vsscanf(const char *text, const char *format, va_list arguments) { \
        return scan(text, format, allows_binary, arguments);                       \
    }                                                                              \
    int prefix##sscanf(const char *text, const char *format, ...);                 \
    int prefix##sscanf(const char *text, const char *format, ...) {                \
        va_list arguments;                                                         \
        va_start(arguments, format);                                               \
        int count = scan(text, format, allows_binary, arguments);                  \
        va_end(arguments);                                                         \
        return count;                                                              \
    }

SCANNERS(, false)
SCANNERS(__isoc99_, false)
SCANNERS(__isoc23_, true)
