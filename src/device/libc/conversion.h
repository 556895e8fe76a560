/* Reading the conversions of a printf format, and their arguments. */
#ifndef NAM_DEVICE_CONVERSION_H
#define NAM_DEVICE_CONVERSION_H

#include "device/inline.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PADS_RIGHT = 1, /* the flags "-+ #0" */
    SHOWS_PLUS = 2,
    SHOWS_SPACE = 4,
    IS_ALTERNATE = 8,
    PADS_WITH_ZEROS = 16,
    WIDTH_IS_ARGUMENT = 32,
    PRECISION_IS_ARGUMENT = 64,
};

typedef struct {
    unsigned flags;
    int width, precision; /* as given; a negative precision is none */
    int bits;             /* of an integer argument */
    char letter;
} conversion;

INLINE unsigned flag_of(char c) {
    return c == '-' ? PADS_RIGHT : c == '+' ? SHOWS_PLUS : c == ' ' ? SHOWS_SPACE : c == '#' ? IS_ALTERNATE : 0;
}

INLINE int with_digit(int number, char digit) {
    int64_t longer = (int64_t)number * 10 + (digit - '0');
    return longer < INT32_MAX ? (int)longer : INT32_MAX;
}

/* Reads from just after the percent sign, and takes the arguments of any stars. */
INLINE conversion read_conversion(const char **format, va_list *arguments) {
    conversion result = {.precision = -1, .bits = 32};
    for (bool in_precision = false;; ++*format) {
        char c = **format;
        if (c == '*' || isdigit(c)) {
            int number =
                c == '*' ? va_arg(*arguments, int) : with_digit(in_precision ? result.precision : result.width, c);
            if (c == '*') result.flags |= in_precision ? PRECISION_IS_ARGUMENT : WIDTH_IS_ARGUMENT;
            if (c == '0' && !number && !in_precision) result.flags |= PADS_WITH_ZEROS;
            if (in_precision)
                result.precision = number;
            else
                result.width = number;
        } else if (c == '.') {
            in_precision = true, result.precision = 0;
        } else if (c == 'h') {
            result.bits = result.bits == 16 ? 8 : 16;
        } else if (c == 'l' || c == 'j' || c == 'z' || c == 't' || c == 'q' || c == 'L') {
            result.bits = 64;
        } else if (flag_of(c) || c == '\'') {
            result.flags |= flag_of(c);
        } else {
            result.letter = c;
            *format += c != 0;
            return result;
        }
    }
}

INLINE uint64_t next_integer(va_list *arguments, int bits, bool is_signed) {
    uint64_t top = (bits == 64 ? va_arg(*arguments, uint64_t) : va_arg(*arguments, unsigned)) << (64 - bits);
    return is_signed ? (uint64_t)((int64_t)top >> (64 - bits)) : top >> (64 - bits);
}

INLINE uint64_t next_double_bits(va_list *arguments) {
    return __builtin_bit_cast(uint64_t, va_arg(*arguments, double));
}

typedef struct {
    const void *text;
    size_t limit;
    bool is_wide;
} string;

INLINE string next_string(va_list *arguments, conversion c) {
    static const char null_text[] = "(null)";
    const void *text = va_arg(*arguments, const void *);
    size_t limit = c.precision < 0 ? SIZE_MAX : (size_t)c.precision;
    if (!text) return (string){null_text, limit >= sizeof null_text - 1 ? limit : 0, false};
    return (string){text, limit, c.bits == 64};
}

/* Zero at the end. Wide characters beyond ASCII, which the C locale cannot print, become question marks. */
INLINE uint8_t character_at(string s, size_t i) {
    if (i == s.limit) return 0;
    if (!s.is_wide) return ((const uint8_t *)s.text)[i];
    uint32_t wide = (uint32_t)((const wchar_t *)s.text)[i];
    return wide > 127 ? '?' : (uint8_t)wide;
}

#endif
