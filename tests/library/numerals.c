/* snprintf and strtod against direct calls, which use the host's C library. */
#include "cells.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CASES = 1500, LENGTH = 832 };

typedef struct {
    char text[LENGTH]; /* a format, or a numeral */
    int width, precision;
    size_t room;
    uint64_t bits;
    char kind; /* of the argument: 'f', 's' or 'd' */
} problem;

typedef struct {
    char text[LENGTH];
    int64_t number[6];
} answer;

NAM_TYPE(problem);
NAM_TYPE(answer);

#define BITS(x) __builtin_bit_cast(uint64_t, (double)(x))
#define ANY(r, ...) ((__VA_ARGS__)[rng_below(r, COUNT_OF((__VA_ARGS__)))])

static double any_double(rng *r) {
    uint64_t bits = rng_next(r);
    switch (rng_below(r, 6)) {
    case 0: return __builtin_bit_cast(double, bits >> rng_below(r, 64));
    case 1: return ldexp((double)(bits % 2000), -(int)rng_below(r, 12)); /* ties */
    case 2: return pow(10, (int)rng_below(r, 40) - 20) * (1 - 1e-9 * (double)(bits % 3));
    case 3: return ldexp((double)(int64_t)bits, -(int)rng_below(r, 100));
    case 4: return ANY(r, (double[]){0, -0.0, INFINITY, -INFINITY, NAN, 0x1.fffffffffffffp1023, 0x1p-1074, 999999.5});
    default: return __builtin_bit_cast(double, bits);
    }
}

static NAM void formatting(const nam_space *space, const problem *in, answer *out) {
    char word[] = "a few words";
    memset(out->text, '#', 32);
    if (in->kind == 'f')
        out->number[0] =
            snprintf(out->text, in->room, in->text, in->width, in->precision, __builtin_bit_cast(double, in->bits));
    else
        out->number[0] = snprintf(out->text, in->room, in->text, in->width, in->precision,
                                  in->kind == 's' && in->bits ? (uintptr_t)word : in->bits);
}

/* No pointer is among the arguments. */
static NAM void labelling(const nam_space *space, const problem *in, answer *out) {
    out->number[0] = sprintf(out->text, "%-4d|%05.1f|%lx", in->width, in->precision / 4.0, in->bits);
}

static void make_format(rng *r, problem *p) {
    static const char letters[] = "diuoxXpcsaAeEfFgGefg%";
    char letter = letters[rng_below(r, sizeof letters - 1)], *at = stpcpy(p->text, "<%");
    /* glibc drops digits from a %#g that rounds up to a power of ten. */
    for (const char *flag = (letter | 32) == 'g' ? "-+ 0" : "-+ 0#"; *flag; flag++)
        if (!rng_below(r, 4)) *at++ = *flag;
    sprintf(at, "*.*%s%c>", strchr("diuoxX", letter) ? ANY(r, (const char *[]){"", "h", "hh", "ll", "z"}) : "", letter);
    p->kind = strchr("aefg", letter | 32) ? 'f' : letter == 's' ? 's' : 'd';
    p->bits = p->kind == 'f' ? BITS(any_double(r)) : rng_below(r, 8) ? rng_next(r) >> rng_below(r, 64) : 0;
    p->width = (int)rng_below(r, 60) - 20;
    p->precision = rng_below(r, 20) ? (int)rng_below(r, 24) - 4 : (int)rng_below(r, 800);
    p->room = rng_below(r, 4) ? LENGTH : rng_below(r, 20);
}

static NAM void parsing(const nam_space *space, const problem *in, answer *out) {
    char *end;
    errno = 0;
    out->number[0] = __builtin_bit_cast(int64_t, strtod(in->text, &end));
    out->number[1] = end - in->text;
    /* C leaves it open whether underflow sets errno. */
    out->number[2] = out->number[0] << 1 >> 54 ? errno : 0;
    out->number[3] = __builtin_bit_cast(int32_t, strtof(in->text, NULL));
}

static void make_numeral(rng *r, problem *p) {
    double x = any_double(r);
    float single = ldexpf((float)rng_below(r, 1 << 24), (int)rng_below(r, 300) - 180);
    int few = (int)rng_below(r, 25), some = rng_below(r, 2) ? few + 15 : 780;
    switch (rng_below(r, 6)) {
    case 0: sprintf(p->text, "%.*e", few, x); break;
    case 1: sprintf(p->text, "%.*Le", some, ((long double)x + nextafter(x, INFINITY)) / 2); break;
    case 2: sprintf(p->text, "%.*e", some, ((double)single + nextafterf(single, INFINITY)) / 2); break;
    case 3: sprintf(p->text, "%.*La", few, x * (1 + 0x1p-53L * rng_below(r, 3) + 0x1p-63L * rng_below(r, 2))); break;
    case 4: sprintf(p->text, "%.*f", few * 16, x); break;
    default:
        for (size_t pieces = rng_below(r, 8); pieces; pieces--)
            strcat(p->text, ANY(r, (const char *[]){"0", "0x", "1", "9", ".", "e", "p", "-", "+", "inf", "INITY", "nan",
                                                    "()", "32", " ", "f", "99999999999999999999"}));
    }
}

static void compare(void (*nam)(const nam_space *, const problem *, answer *), void (*make)(rng *, problem *)) {
    static problem problems[CASES];
    static answer answers[CASES];
    skip_if_loops_capped(1 << 20);
    rng r = {11};
    memset(problems, 0, sizeof problems);
    for (size_t i = 0; i < CASES; i++) make(&r, &problems[i]);
    RUN_CELLS(nam, problem, problems, answer, answers, CASES);
    for (size_t i = 0; i < CASES; i++) {
        answer expected = {0};
        nam(NULL, &problems[i], &expected);
        if (memcmp(&answers[i], &expected, sizeof expected) == 0) continue;
        fail_msg("\"%s\" gives \"%s\" and %#lx, not \"%s\" and %#lx", problems[i].text, answers[i].text,
                 answers[i].number[0], expected.text, expected.number[0]);
    }
}

static void formats_as_the_host_does(void **state) { compare(formatting, make_format); }
static void needs_no_unchecked_run(void **state) { compare(labelling, make_format); }
static void parses_as_the_host_does(void **state) { compare(parsing, make_numeral); }

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(formats_as_the_host_does),
                                       cmocka_unit_test(needs_no_unchecked_run),
                                       cmocka_unit_test(parses_as_the_host_does)};
    return RUN_DEVICE_TESTS(tests);
}
