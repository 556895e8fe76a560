/* sscanf against direct calls, which use the host's C library. */
#include "cells.h"

#include <stdio.h>
#include <string.h>

enum { CASES = 3000, TARGETS = 4, LENGTH = 128 };

typedef struct {
    char text[LENGTH], format[LENGTH];
} problem;

typedef struct {
    int64_t count;
    uint64_t targets[TARGETS][LENGTH / 2];
} answer;

NAM_TYPE(problem);
NAM_TYPE(answer);

#define ANY(r, ...) ((const char *[]){__VA_ARGS__})[rng_below(r, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static NAM void scanning(const nam_space *space, const problem *in, answer *out) {
    out->count = sscanf(in->text, in->format, out->targets[0], out->targets[1], out->targets[2], out->targets[3]);
}

static void add(char text[LENGTH], const char *more) {
    snprintf(text + strlen(text), LENGTH - strlen(text), "%s", more);
}

/* Releases of glibc differ over numerals that stop halfway, such as "1e" and "0x", so no width may cut one there. */
static void add_conversion(problem *p, rng *r) {
    add(p->format, ANY(r, "%", "%", "%", "%", "%*"));
    switch (rng_below(r, 8)) {
    case 0:
        add(p->format, ANY(r, "1", "2", "3", "5")), add(p->format, ANY(r, "d", "u", "o", "hd", "f", "lf", "s"));
        add(p->text, ANY(r, "12345678", "-9876", "17.25", " +44", "0.000123"));
        break;
    case 1:
    case 2:
        add(p->format, ANY(r, "", "hh", "h", "l", "ll", "z", "j")),
            add(p->format, ANY(r, "d", "i", "u", "o", "x", "X"));
        add(p->text, ANY(r, "0", "-1", "+77", "0x1F", "0X7g", "019", "  4294967297", "-9223372036854775809", "-", "z",
                         "99999999999999999999", ""));
        break;
    case 3:
    case 4:
        add(p->format, ANY(r, "", "l")), add(p->format, ANY(r, "f", "e", "g", "a", "G"));
        add(p->text, ANY(r, "1", "-0", ".5", "3.", "\t6.02214076E23", "1e-320", "1e999", "0x1.8p-3", "-INF", "infinity",
                         "nan", "0.1000000000000000055511151231257827", "+", ".", "in", ""));
        break;
    case 5:
        add(p->format, ANY(r, "s", "4s", "c", "ls", "[a-c]", "[^,;]", "3[]a-]", "[^]0-9]", "[-z-a]"));
        add(p->text, ANY(r, "abc", " word", "cab-]7", "two words", "]a-a", "\n", ""));
        break;
    case 6: add(p->format, "p"), add(p->text, ANY(r, "0x7fff12345678", "(nil)", "12")); break;
    default: add(p->format, ANY(r, "n", "hhn", "ln"));
    }
}

static void random_formats_match_the_host(void **state) {
    static problem problems[CASES];
    static answer got[CASES];
    rng r = {5};
    for (problem *p = problems; p < problems + CASES; p++) {
        for (uint64_t left = 1 + rng_below(&r, TARGETS - 1); left--;) {
            add_conversion(p, &r);
            const char *separator = ANY(&r, " ", ",", "; ", " %");
            add(p->format, separator[1] == '%' ? "%%" : separator);
            add(p->text, rng_below(&r, 10) ? separator : ANY(&r, "?", "  \t"));
        }
        if (!rng_below(&r, 8)) p->text[strcspn(p->text, ",; ")] = 0;
        add(p->format, "%n");
    }
    RUN_CELLS(scanning, problem, problems, answer, got, CASES);
    for (size_t i = 0; i < CASES; i++) {
        answer expected = {0};
        scanning(NULL, &problems[i], &expected);
        if (memcmp(&got[i], &expected, sizeof expected) != 0)
            fail_msg("\"%s\" as \"%s\" gave %d, and the host %d", problems[i].text, problems[i].format,
                     (int)got[i].count, (int)expected.count);
    }
}

static int scan_list(const char *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int count = vsscanf(text, format, arguments);
    va_end(arguments);
    return count;
}

static NAM void with_locals(const nam_space *space, const problem *in, answer *out) {
    char name[8];
    int day;
    double reading;
    out->count = scan_list(in->text, "%7[^:]: day %d, %lg", name, &day, &reading);
    if (out->count == 3) out->targets[0][0] = strlen(name) + (uint64_t)(day * reading);
}

static void targets_may_be_local(void **state) {
    problem line = {.text = "north: day 12, 2.5e2 mm"};
    answer got;
    RUN_CELLS(with_locals, problem, &line, answer, &got, 1);
    assert_int_equal(got.count, 3);
    assert_int_equal(got.targets[0][0], 5 + 3000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_formats_match_the_host),
                                       cmocka_unit_test(targets_may_be_local)};
    return RUN_DEVICE_TESTS(tests);
}
