/* snprintf and its kin, with glibc's text. Floats are formatted from their bits, so the device needs no doubles for it.
 *
 * A field is written twice by the same code: once with no room, to measure it for its padding. */
#include "conversion.h"
#include "decimal.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

typedef struct {
    char *text;
    size_t room, length; /* the length counts what found no room too */
} output;

enum { FRACTION_BITS = 52, SPECIAL_EXPONENT = 0x7FF, EXPONENT_BIAS = 1023 };

/* A converted argument, before it is padded. */
typedef struct {
    conversion c;
    char style;      /* 's', 'c', 'd' for any integer, 'f', 'e', 'a', or 0 for nothing */
    char sign, mark; /* if not zero: the sign, and the letter of a prefix such as 0x */
    uint64_t number;
    unsigned base;
    int exponent;
    string text;
    const decimal *digits;
} field;

INLINE void put(output *out, char c) {
    if (out->length < out->room) out->text[out->length] = c;
    out->length++;
}

INLINE void put_many(output *out, char c, int64_t count) {
    for (; count > 0 && out->length < out->room; count--) put(out, c);
    if (count > 0) out->length += (size_t)count;
}

INLINE char in_case(const field *f, char letter) { return isupper(f->c.letter) ? (char)toupper(letter) : letter; }
INLINE char digit_of(const field *f, unsigned value) {
    return in_case(f, (char)(value + (value < 10 ? '0' : 'a' - 10)));
}

static int count_digits(uint64_t number, unsigned base) {
    int count = 0;
    for (; number; number /= base) count++;
    return count;
}

static void put_number(output *out, const field *f, uint64_t number, unsigned base, int least) {
    int count = count_digits(number, base);
    put_many(out, '0', (int64_t)least - count);
    out->length += (size_t)count;
    for (size_t at = out->length - 1; number && out->room; number /= base, at--)
        if (at < out->room) out->text[at] = digit_of(f, (unsigned)(number % base));
}

/* A float's digits, with the point after the place `point`. */
static void put_digits(output *out, const field *f, int first, int point) {
    int64_t last = (int64_t)point - f->c.precision,
            known = f->style == 'a' ? -FRACTION_BITS / 4 : last_place(f->digits);
    int64_t place = first;
    for (; place >= point || (place >= last && place >= known); place--) {
        int value = f->style == 'a' ? (int)(f->number >> (FRACTION_BITS + 4 * place) & 15) : digit_at(f->digits, place);
        put(out, digit_of(f, (unsigned)value));
        if (place == point && (f->c.precision || (f->c.flags & IS_ALTERNATE))) put(out, '.');
    }
    put_many(out, '0', place - last + 1);
}

static void put_body(output *out, const field *f) {
    if (f->style == 'c') {
        put(out, (char)f->number);
    } else if (f->style == 's') {
        for (size_t i = 0; character_at(f->text, i); i++) put(out, (char)character_at(f->text, i));
    } else if (f->style == 'd') {
        put_number(out, f, f->number, f->base, f->c.precision);
    } else if (f->style) {
        int point = f->style == 'e' ? f->exponent : 0;
        put_digits(out, f, f->style == 'f' && f->exponent > 0 ? f->exponent : point, point);
        if (f->style == 'f') return;
        put(out, in_case(f, f->style == 'a' ? 'p' : 'e'));
        put(out, f->exponent < 0 ? '-' : '+');
        put_number(out, f, (uint64_t)(f->exponent < 0 ? -f->exponent : f->exponent), 10, f->style == 'a' ? 1 : 2);
    }
}

static void put_field(output *out, const field *f) {
    bool pads_right = (f->c.flags & PADS_RIGHT) || f->c.width < 0;
    bool pads_with_zeros = (f->c.flags & PADS_WITH_ZEROS) && !pads_right && f->style != 's' && f->style != 'c';
    int64_t padding = f->c.width < 0 ? -(int64_t)f->c.width : f->c.width;
#pragma nounroll
    for (bool measures = padding > 0, is_done = false; !is_done; is_done = !measures, measures = false) {
        output to = measures ? (output){0} : *out;
        int64_t fill = measures ? 0 : padding;
        put_many(&to, ' ', pads_right || pads_with_zeros ? 0 : fill);
        if (f->sign) put(&to, f->sign);
        if (f->mark) put(&to, '0'), put(&to, f->mark);
        put_many(&to, '0', pads_with_zeros ? fill : 0);
        put_body(&to, f);
        put_many(&to, ' ', pads_right ? fill : 0);
        if (measures)
            padding -= (int64_t)to.length;
        else
            *out = to;
    }
}

static char sign_of(conversion c, bool is_negative) {
    return is_negative ? '-' : c.flags & SHOWS_PLUS ? '+' : c.flags & SHOWS_SPACE ? ' ' : 0;
}

static void convert_word(field *f, const char *word) {
    f->style = 's';
    f->text = (string){word, SIZE_MAX, false};
}

static void convert_integer(field *f, va_list *arguments) {
    char letter = f->c.letter, lower = (char)tolower(letter);
    bool is_pointer = letter == 'p', is_signed = letter == 'd' || letter == 'i';
    f->number = next_integer(arguments, is_pointer ? 64 : f->c.bits, is_signed);
    if (is_pointer && !f->number) return convert_word(f, "(nil)");
    if (is_signed || is_pointer) f->sign = sign_of(f->c, is_signed && (int64_t)f->number < 0);
    if (f->sign == '-') f->number = -f->number;
    f->style = 'd';
    f->base = is_pointer || lower == 'x' ? 16 : lower == 'o' ? 8 : lower == 'b' ? 2 : 10;
    if (f->c.precision >= 0) f->c.flags &= ~(unsigned)PADS_WITH_ZEROS;
    if (f->c.precision < 0) f->c.precision = 1;
    if (is_pointer) f->mark = 'x';
    if (!(f->c.flags & IS_ALTERNATE)) return;
    if (f->number && (lower == 'x' || lower == 'b')) f->mark = letter;
    int with_zero = letter == 'o' ? count_digits(f->number, 8) + 1 : 0;
    if (f->c.precision < with_zero) f->c.precision = with_zero;
}

static void convert_to_hexadecimal(field *f, uint64_t mantissa, int exponent) {
    f->mark = in_case(f, 'x');
    f->exponent = mantissa ? exponent : 0;
    if (f->c.precision < 0)
        f->c.precision = (FRACTION_BITS - __builtin_ctzll(mantissa | UINT64_C(1) << FRACTION_BITS) + 3) / 4;
    int dropped = f->c.precision < FRACTION_BITS / 4 ? FRACTION_BITS - 4 * f->c.precision : 0;
    f->number = dropped ? mantissa + (UINT64_C(1) << (dropped - 1)) - 1 + (mantissa >> dropped & 1) : mantissa;
}

/* %g is one of the other two, without their trailing zeros. */
static void choose_style(field *f) {
    f->style = f->exponent < -4 || f->exponent > f->c.precision ? 'e' : 'f';
    int point = f->style == 'e' ? f->exponent : 0, needed = point - last_place(f->digits);
    if (f->c.flags & IS_ALTERNATE)
        f->c.precision -= f->exponent - point;
    else
        f->c.precision = needed > 0 ? needed : 0;
}

static void convert_float(field *f, uint64_t bits, decimal *digits) {
    int biased = (int)(bits >> FRACTION_BITS & SPECIAL_EXPONENT), exponent = (biased ? biased : 1) - EXPONENT_BIAS;
    uint64_t fraction = bits & ((UINT64_C(1) << FRACTION_BITS) - 1);
    uint64_t mantissa = fraction | (uint64_t)(biased != 0) << FRACTION_BITS;
    f->sign = sign_of(f->c, bits >> 63);
    f->style = (char)tolower(f->c.letter);
    if (biased == SPECIAL_EXPONENT)
        return convert_word(f, &"inf\0INF\0nan\0NAN"[8 * !!fraction + 4 * !!isupper(f->c.letter)]);
    if (f->style == 'a') return convert_to_hexadecimal(f, mantissa, exponent);

    expand(digits, mantissa, exponent - FRACTION_BITS);
    if (f->c.precision < 0) f->c.precision = 6;
    if (f->style == 'g' && f->c.precision) f->c.precision--; /* it counts the first digit too */
    round_to_place(digits, (int64_t)(f->style == 'f' ? 0 : first_place(digits)) - f->c.precision);
    f->exponent = first_place(digits);
    if (f->style == 'g') choose_style(f);
}

/* %n stores nothing: namcc would have to assume that any number from a vector is a pointer that is written through. */
static void convert(field *f, va_list *arguments, decimal *digits) {
    switch (tolower(f->c.letter)) {
    case 'd':
    case 'i':
    case 'u':
    case 'o':
    case 'x':
    case 'b':
    case 'p': convert_integer(f, arguments); break;
    case 'a':
    case 'e':
    case 'f':
    case 'g': convert_float(f, next_double_bits(arguments), digits); break;
    case 's': f->style = 's', f->text = next_string(arguments, f->c); break;
    case 'c': f->style = 'c', f->number = next_integer(arguments, 32, false); break;
    case 'n': next_integer(arguments, 64, false), f->c.width = 0; break;
    default: f->style = f->c.letter ? 'c' : 0, f->number = (uint64_t)f->c.letter, f->c.width = 0;
    }
}

__attribute__((noinline)) int vsnprintf(char *text, size_t size, const char *format, va_list list) {
    output out = {text, size ? size - 1 : 0, 0};
    decimal digits;
    va_list arguments;
    va_copy(arguments, list);
    while (*format) {
        char c = *format++;
        if (c != '%') {
            put(&out, c);
            continue;
        }
        field f = {read_conversion(&format, &arguments), .digits = &digits};
        convert(&f, &arguments, &digits);
        put_field(&out, &f);
    }
    va_end(arguments);
    if (size) text[out.length < out.room ? out.length : out.room] = 0;
    if (out.length <= INT_MAX) return (int)out.length;
    errno = EOVERFLOW;
    return -1;
}

int vsprintf(char *text, const char *format, va_list list) { return vsnprintf(text, SIZE_MAX, format, list); }

#define FORMAT_VARIADIC(text, size, format)           \
    va_list list;                                     \
    va_start(list, format);                           \
    int length = vsnprintf(text, size, format, list); \
    va_end(list);                                     \
    return length

int snprintf(char *text, size_t size, const char *format, ...) { FORMAT_VARIADIC(text, size, format); }
int sprintf(char *text, const char *format, ...) { FORMAT_VARIADIC(text, SIZE_MAX, format); }
