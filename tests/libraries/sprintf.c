/* Text formatting: stb_sprintf, with variadic calls, a callback, unaligned stores and double-double arithmetic. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

#define STB_SPRINTF_STATIC
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>

enum { CELLS = 500 };

typedef struct {
    double real;
    long long integer;
    int width, precision;
    char word[16];
} input;

typedef struct {
    int length, cut_length;
    char text[320], cut[24];
} output;

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    out->length =
        stbsp_snprintf(out->text, sizeof out->text, "%lld %#llx %'d|%-*s|%s %.*f %e %g %a", in->integer, in->integer,
                       (int)in->integer, in->width, in->word, in->integer < 0 ? "minus" : in->word, in->precision,
                       in->real, in->real, in->real, in->real);
    out->cut_length = stbsp_snprintf(out->cut, sizeof out->cut, "%+0*.*e%c%o", in->width, in->precision, in->real,
                                     in->word[0], (unsigned)in->integer);
}

static void make_input(rng *random, size_t cell, input *in) {
    in->real = (rng_unit(random) - 0.5) * (double)(1ull << cell % 64) / 1e9;
    in->integer = (long long)rng_next(random) >> cell % 61;
    in->width = (int)rng_below(random, 24);
    in->precision = (int)rng_below(random, 18);
    for (size_t i = 0; i <= cell % 14; i++) in->word[i] = (char)('a' + rng_below(random, 26));
}

static void check_output(const input *in, const output *out) {
    assert_int_equal(out->length, strlen(out->text));
    assert_int_equal(strtoll(out->text, NULL, 10), in->integer);
    assert_non_null(strstr(out->text, in->word));
}

#include "compare.h"
