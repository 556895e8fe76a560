/* Parsing digits and real numbers: what strtol, strtod and sscanf share. */
#ifndef NAM_DEVICE_NUMERALS_H
#define NAM_DEVICE_NUMERALS_H

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_BASE = 36 };

/* MAX_BASE for what is no digit. */
static inline int digit_value(char c) { return isdigit(c) ? c - '0' : isalpha(c) ? (c | 32) - 'a' + 10 : MAX_BASE; }

/* The bits that strtod or strtof would give. Unless `limit` is NULL, the text up to there has a number's syntax, but
 * perhaps for its exponent's digits, and any digits from there on are left out. */
uint64_t __nam_parse_real(const char *text, const char *limit, char **end, bool is_double);

#endif
