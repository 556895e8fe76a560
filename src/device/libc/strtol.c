/* strtol and its kin. From glibc 2.38 <stdlib.h> may rename them to __isoc23_NAME, which take a 0b prefix too. Both
 * sets are defined here, so this file must not include that header. */
#include "numerals.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(LONG_MAX == INT64_MAX, "long, long long and intmax_t share one parser");

/* Steps over a prefix that suits the base and has a digit after it. Returns the base to use. */
static int take_prefix(const char **at, int base, bool allows_binary) {
    const char *text = *at;
    if (text[0] != '0') return base ? base : 10;
    int marked = (text[1] | 32) == 'x' ? 16 : (text[1] | 32) == 'b' && allows_binary ? 2 : 0;
    if (!marked || (base && base != marked) || digit_value(text[2]) >= marked) return base ? base : 8;
    *at += 2;
    return marked;
}

static uint64_t parse(const char *text, char **end, int base, bool is_signed, bool allows_binary) {
    if (base < 0 || base == 1 || base > MAX_BASE) {
        errno = EINVAL;
        return 0;
    }
    const char *at = text;
    while (isspace(*at)) at++;
    bool is_negative = *at == '-', overflowed = false;
    if (is_negative || *at == '+') at++;
    base = take_prefix(&at, base, allows_binary);

    const char *digits = at;
    uint64_t value = 0;
    for (int digit; (digit = digit_value(*at)) < base; at++) {
        overflowed |= __builtin_mul_overflow(value, (uint64_t)base, &value);
        overflowed |= __builtin_add_overflow(value, (uint64_t)digit, &value);
    }
    if (end) *end = (char *)(at == digits ? text : at);

    uint64_t limit = is_signed ? (uint64_t)INT64_MAX + is_negative : UINT64_MAX;
    if (!overflowed && value <= limit) return is_negative ? -value : value;
    errno = ERANGE;
    return limit;
}

#define PARSER(type, name, allows_binary)                                   \
    type name(const char *text, char **end, int base);                      \
    type name(const char *text, char **end, int base) {                     \
        return (type)parse(text, end, base, (type) - 1 < 1, allows_binary); \
    }
#define PARSERS(type, name) PARSER(type, name, false) PARSER(type, __isoc23_##name, true)

PARSERS(long, strtol)
PARSERS(long long, strtoll)
PARSERS(intmax_t, strtoimax)
PARSERS(unsigned long, strtoul)
PARSERS(unsigned long long, strtoull)
PARSERS(uintmax_t, strtoumax)

#define DECIMAL(type, name)      \
    type name(const char *text); \
    type name(const char *text) { return (type)strtol(text, NULL, 10); }

DECIMAL(int, atoi)
DECIMAL(long, atol)
DECIMAL(long long, atoll)
