/* Print records, against the host's printf. */
#include "runtime/reports/print.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char bytes[256];
    size_t size;
} Body;

static void add(Body *body, const void *bytes, size_t size) {
    memcpy(body->bytes + body->size, bytes, size);
    body->size += align_up(size, 8);
}

static void add_string(Body *body, const char *string) { add(body, string, strlen(string) + 1); }
static void add_integer(Body *body, int64_t value) { add(body, &value, sizeof value); }
static void add_real(Body *body, double value) { add(body, &value, sizeof value); }

/* For the caller to free. The record is copied so that a sanitizer sees any read past its end. */
static char *formatted(const Body *body, size_t size) {
    char *text, *copy = malloc(size + !size);
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    print_record(stream, memcpy(copy, body->bytes, size), size);
    fclose(stream);
    free(copy);
    return text;
}

#define FORMAT "%-5hhd|%#llx|%+.3e|%*.*f|%c|%8.2s|%p|100%%|%zu"

static Body sample(void) {
    Body body = {0};
    add_string(&body, FORMAT);
    add_integer(&body, -3);
    add_integer(&body, -1);
    add_real(&body, 12345.678);
    add_integer(&body, -9);
    add_integer(&body, 2);
    add_real(&body, 0.125);
    add_integer(&body, 'q');
    add_string(&body, "ab");
    add_integer(&body, 0x1000);
    add_integer(&body, 7);
    return body;
}

static void every_conversion_matches_and_a_cut_record_gives_a_prefix(void **state) {
    char expected[256];
    snprintf(expected, sizeof expected, FORMAT, -3, ~0ull, 12345.678, -9, 2, 0.125, 'q', "abc", (void *)0x1000,
             (size_t)7);
    Body body = sample();
    for (size_t size = 0; size <= body.size; size++) {
        char *text = formatted(&body, size);
        assert_int_equal(strncmp(text, expected, strlen(text)), 0);
        assert_int_equal(strlen(text) == strlen(expected), size == body.size);
        free(text);
    }
}

static void odd_formats_do_no_harm(void **state) {
    const char *cases[][2] = {
        {"a%nb%d", "ab5"}, {"ends in %", "ends in "}, {"%-------+++++ 000#3d", "+5 "}, {"%y", "y"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Body body = {0};
        add_string(&body, cases[i][0]);
        add_integer(&body, 5);
        add_integer(&body, 5);
        char *text = formatted(&body, body.size);
        assert_string_equal(text, cases[i][1]);
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_conversion_matches_and_a_cut_record_gives_a_prefix),
                                       cmocka_unit_test(odd_formats_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
