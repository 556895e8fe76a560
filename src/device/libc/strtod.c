/* strtod and strtof, correctly rounded. A 64-bit estimate decides most numbers. One that lies too near the midpoint
 * between two floats is compared with that midpoint's exact digits. */
#include "decimal.h"
#include "numerals.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

/* A float is a mantissa of `precision` bits, times two to the power of at least `least_exponent`. */
typedef struct {
    int precision, least_exponent, width;
} float_format;

/* mantissa × 2^exponent, with the top bit set. */
typedef struct {
    uint64_t mantissa;
    int exponent;
} estimate;

/* The digits of a number, from the first that is not zero. */
typedef struct {
    const char *first, *end; /* there may be a point between them */
    uint64_t leading;        /* as many digits as always fit */
    int leading_count;
    bool has_more; /* some further digit is not zero */
    int64_t place; /* of the first digit, in digits */
} digits;

enum {
    ESTIMATE_ERROR = 128, /* in units of its last bit */
    BEYOND_ANY = 5000,    /* an exponent, of two or of ten, that is sure to give zero or infinity */
};

static bool starts_number(const char *at, int base) { return digit_value(at[*at == '.']) < base; }
static int clamped(int64_t exponent) {
    return exponent < -BEYOND_ANY ? -BEYOND_ANY : exponent > BEYOND_ANY ? BEYOND_ANY : (int)exponent;
}

static digits read_digits(const char *at, const char *limit, int base) {
    digits found = {.place = -1};
    for (bool is_past_point = false; at != limit; at++) {
        int value = digit_value(*at);
        if (*at == '.' && !is_past_point) {
            is_past_point = true;
            continue;
        }
        if (value >= base) break;
        if (value && !found.first) found.first = at;
        found.place += found.first ? !is_past_point : -is_past_point;
        if (found.leading_count == (base == 10 ? 19 : 16))
            found.has_more |= value != 0;
        else if (found.first)
            found.leading = found.leading * (uint64_t)base + (uint64_t)value, found.leading_count++;
    }
    found.end = at;
    return found;
}

static int64_t read_exponent(const char **at, const char *limit, char letter) {
    if (*at == limit || (**at | 32) != letter || *at + 1 == limit) return 0;
    const char *next = *at + 1;
    bool is_negative = *next == '-';
    if (is_negative || *next == '+') next++;
    int64_t value = 0;
    for (; next != limit && isdigit(*next); *at = ++next)
        if (value < INT64_MAX / 100) value = value * 10 + (*next - '0');
    return is_negative ? -value : value;
}

static estimate normalized(uint64_t mantissa, int exponent) {
    int shift = __builtin_clzll(mantissa);
    return (estimate){mantissa << shift, exponent - shift};
}

static estimate product(estimate a, estimate b) {
    unsigned __int128 wide = (unsigned __int128)a.mantissa * b.mantissa;
    int shift = wide >> 127 ? 64 : 63;
    return (estimate){(uint64_t)(wide >> shift), a.exponent + b.exponent + shift};
}

static estimate times_power_of_ten(estimate number, int exponent) {
    estimate power = normalized(1, 0), square = normalized(10, 0);
    for (int rest = abs(exponent); rest; rest /= 2, square = product(square, square))
        if (rest % 2) power = product(power, square);
    if (exponent >= 0) return product(number, power);
    uint64_t quotient = (uint64_t)(((unsigned __int128)number.mantissa << 63) / power.mantissa);
    return normalized(quotient, number.exponent - power.exponent - 63);
}

/* The sign of the text's number less mantissa × 2^exponent. */
static __attribute__((noinline)) int compare_exactly(digits text, uint64_t mantissa, int exponent) {
    decimal other;
    expand(&other, mantissa, exponent);
    int64_t place = first_place(&other);
    if (!mantissa || text.place != place) return !mantissa || text.place > place ? 1 : -1;
    for (const char *at = text.first; at < text.end; at++) {
        int difference = *at == '.' ? 0 : *at - '0' - digit_at(&other, place--);
        if (difference) return difference;
    }
    return place >= last_place(&other) ? -1 : 0;
}

static uint64_t infinity_of(float_format format) {
    return (UINT64_C(1) << (format.width - 1)) - (UINT64_C(1) << (format.precision - 1));
}

/* The bits of the nearest float. The estimate of a hexadecimal number is exact, but for its further digits. */
static uint64_t nearest(float_format format, estimate number, digits text, bool is_decimal) {
    int exponent = number.exponent + 64 - format.precision;
    if (exponent < format.least_exponent) exponent = format.least_exponent;
    int shift = exponent - number.exponent < 66 ? exponent - number.exponent : 66;
    uint64_t mantissa = shift < 64 ? number.mantissa >> shift : 0;
    __int128 rest = number.mantissa - ((__int128)mantissa << shift), beyond_half = rest - ((__int128)1 << (shift - 1));
    bool is_in_range = exponent <= -format.least_exponent, is_exact = !rest && !text.has_more;
    int side = beyond_half < 0 ? -1 : beyond_half || text.has_more;
    if (is_decimal && is_in_range && beyond_half >= -ESTIMATE_ERROR && beyond_half <= ESTIMATE_ERROR)
        side = compare_exactly(text, 2 * mantissa + 1, exponent - 1);
    mantissa += side > 0 || (side == 0 && mantissa % 2);

    bool is_tiny = !(mantissa >> (format.precision - 1));
    if (is_tiny && (is_decimal ? compare_exactly(text, mantissa, exponent) != 0 : !is_exact)) errno = ERANGE;
    uint64_t bits = mantissa + ((uint64_t)(exponent - format.least_exponent) << (format.precision - 1));
    if (is_in_range && bits < infinity_of(format)) return bits;
    errno = ERANGE;
    return infinity_of(format);
}

static uint64_t read_number(float_format format, const char **at, const char *limit) {
    bool is_decimal = !((*at)[0] == '0' && *at + 1 != limit && ((*at)[1] | 32) == 'x' && starts_number(*at + 2, 16));
    digits text = read_digits(is_decimal ? *at : *at + 2, limit, is_decimal ? 10 : 16);
    *at = text.end;
    int64_t exponent = read_exponent(at, limit, is_decimal ? 'e' : 'p'), last = text.place + 1 - text.leading_count;
    if (!text.first) return 0;
    estimate number = normalized(text.leading, is_decimal ? 0 : clamped(4 * last + exponent));
    if (is_decimal) number = times_power_of_ten(number, clamped(last + exponent));
    text.place += exponent;
    return nearest(format, number, text, is_decimal);
}

static bool take_word(const char **at, const char *word, size_t length) {
    if (strncasecmp(*at, word, length) != 0) return false;
    *at += length;
    return true;
}

static void skip_payload(const char **at) {
    if (**at != '(') return;
    const char *next = *at + 1;
    while (isalnum(*next) || *next == '_') next++;
    if (*next == ')') *at = next + 1;
}

uint64_t __nam_parse_real(const char *text, const char *limit, char **end, bool is_double) {
    float_format format = is_double ? (float_format){53, -1074, 64} : (float_format){24, -149, 32};
    const char *at = text;
    while (isspace(*at)) at++;
    uint64_t bits = (uint64_t)(*at == '-') << (format.width - 1);
    if (*at == '-' || *at == '+') at++;
    if (starts_number(at, 10)) {
        bits |= read_number(format, &at, limit);
    } else if (take_word(&at, "inf", 3)) {
        take_word(&at, "inity", 5);
        bits |= infinity_of(format);
    } else if (take_word(&at, "nan", 3)) {
        skip_payload(&at);
        bits |= infinity_of(format) | UINT64_C(1) << (format.precision - 2);
    } else {
        at = text, bits = 0;
    }
    if (end) *end = (char *)at;
    return bits;
}

double strtod(const char *text, char **end) {
    return __builtin_bit_cast(double, __nam_parse_real(text, NULL, end, true));
}

float strtof(const char *text, char **end) {
    return __builtin_bit_cast(float, (uint32_t)__nam_parse_real(text, NULL, end, false));
}

double atof(const char *text) { return strtod(text, NULL); }
