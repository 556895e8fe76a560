/* <string.h>, <ctype.h> and <stdlib.h> against direct calls, which use the host's C library. */
#include "cells.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { CASES = 3000, LENGTH = 32, NUMBERS = 28, BUFFERS = 8 };

typedef struct {
    char a[LENGTH], b[LENGTH];
    int c;       /* from -128 to 255 */
    size_t size; /* below LENGTH */
} problem;

typedef struct {
    int64_t number[NUMBERS];
    char buffer[BUFFERS][2 * LENGTH];
} answer;

NAM_TYPE(problem);
NAM_TYPE(answer);

typedef void text_nam(const nam_space *space, const problem *in, answer *out);

static int sign(int x) { return (x > 0) - (x < 0); }
static int64_t offset(const void *found, const char *text) { return found ? (const char *)found - text : -1; }

#define RECORD(out, ...)                                \
    do {                                                \
        int64_t numbers[] = {__VA_ARGS__};              \
        memcpy((out)->number, numbers, sizeof numbers); \
    } while (0)

NAM void searching(const nam_space *space, const problem *in, answer *out) {
    const char *a = in->a, *b = in->b;
    size_t n = in->size;
    int c = in->c & 1 ? a[n] : in->c;
    bool are_equal = !bcmp(a, b, n); /* NOLINT(bugprone-unsafe-functions): LLVM makes such calls itself */
    RECORD(out, strlen(a), strnlen(a, n), sign(strcmp(a, b)), sign(strncmp(a, b, n)), sign(strcoll(a, b)),
           sign(strcasecmp(a, b)), sign(strncasecmp(a, b, n)), sign(memcmp(a, b, n)), are_equal,
           offset(memchr(a, c, n), a), offset(memrchr(a, c, n), a), offset(strchr(a, c), a), offset(strrchr(a, c), a),
           offset(strchrnul(a, c), a), strspn(a, b), strcspn(a, b), offset(strpbrk(a, b), a), offset(strstr(a, b), a),
           offset(strcasestr(a, b), a), offset(memmem(a, n, b, strlen(b)), a));
}

NAM void copying(const nam_space *space, const problem *in, answer *out) {
    const char *a = in->a, *b = in->b;
    size_t n = in->size;
    char(*to)[2 * LENGTH] = out->buffer;
    memset(to, '#', sizeof out->buffer);
    RECORD(out, offset(strcat(strcpy(to[0], a), b), to[0]), offset(strncat(strcpy(to[1], b), a, n), to[1]),
           offset(stpcpy(to[2], a), to[2]), offset(strncpy(to[3], a, n), to[3]), offset(stpncpy(to[4], a, n), to[4]),
           offset(memccpy(to[5], a, b[0], n), to[5]), offset(mempcpy(to[6], a, n), to[6]), strxfrm(to[7], a, LENGTH));
}

NAM void splitting(const nam_space *space, const problem *in, answer *out) {
    char *first = strcpy(out->buffer[0], in->a), *second = strcpy(out->buffer[1], in->a), *rest = second;
    for (int i = 0; i < NUMBERS; i += 2) {
        out->number[i] = offset(strtok(i ? NULL : first, in->b), first);
        out->number[i + 1] = offset(strsep(&rest, in->b), second);
    }
}

NAM void splitting_with_a_rest(const nam_space *space, const problem *in, answer *out) {
    char *text = strcpy(out->buffer[0], in->a), *rest;
    for (int i = 0; i < NUMBERS; i += 2) {
        out->number[i] = offset(strtok_r(i ? NULL : text, in->b, &rest), text);
        out->number[i + 1] = offset(rest, text);
    }
}

/* Both glibc's macros, which index tables, and the functions. */
#define BOTH(name) !!name(c), !!(name)(c)

NAM void classifying(const nam_space *space, const problem *in, answer *out) {
    int c = in->c;
    RECORD(out, BOTH(isalnum), BOTH(isalpha), BOTH(isblank), BOTH(iscntrl), BOTH(isdigit), BOTH(isgraph), BOTH(islower),
           BOTH(isprint), BOTH(ispunct), BOTH(isspace), BOTH(isupper), BOTH(isxdigit), tolower(c), toupper(c),
           (*__ctype_tolower_loc())[c], (*__ctype_toupper_loc())[c]);
}

NAM void parsing(const nam_space *space, const problem *in, answer *out) {
    static const int bases[] = {0, 0, 10, 16, 8, 2, 36, 37};
    int base = bases[in->size % COUNT_OF(bases)];
    char *signed_end = NULL, *unsigned_end = NULL;
    errno = 0;
    long as_signed = strtol(in->a, &signed_end, base);
    int signed_error = errno;
    if (base > 36) signed_end = NULL; /* unspecified: glibc leaves it, and AddressSanitizer's strtol does not */
    errno = 0;
    unsigned long long as_unsigned = strtoull(in->a, &unsigned_end, base);
    int unsigned_error = errno;
    int decimal = atoi(in->b); /* NOLINT(cert-err34-c): it is what is under test */
    div_t small = div(in->c, (int)in->size - LENGTH);
    lldiv_t large = lldiv(as_signed, (long long)in->size + 1);
    RECORD(out, as_signed, offset(signed_end, in->a), signed_error, as_unsigned, offset(unsigned_end, in->a),
           unsigned_error, decimal, abs(in->c), labs(as_signed / 2), small.quot, small.rem, large.quot, large.rem);
}

NAM void drawing(const nam_space *space, const problem *in, answer *out) {
    unsigned seed = (unsigned)in->c * 2654435761u;
    unsigned short state[3];
    memcpy(state, in->a, sizeof state);
    for (int i = 0; i < NUMBERS; i += 4) {
        out->number[i] = rand_r(&seed);
        out->number[i + 1] = (int64_t)(erand48(state) * 0x1p60);
        out->number[i + 2] = nrand48(state);
        out->number[i + 3] = jrand48(state);
    }
}

/* By the first byte alone, so that there are ties to keep in order. */
static int by_first_byte(const void *a, const void *b) { return *(const char *)a - *(const char *)b; }

NAM void sorting(const nam_space *space, const problem *in, answer *out) {
    char *bytes = (char *)out->buffer;
    for (size_t i = 0; i < sizeof out->buffer; i++) bytes[i] = (char)(i % 5 ? (size_t)in->a[i * 7 % 31] : i * in->size);
    size_t size = (size_t)in->c % 8 + 1, count = in->size * 2;
    qsort(bytes, count, size, by_first_byte);
    const char *found = bsearch(in->b, bytes, count, size, by_first_byte);
    out->number[0] = found ? *found : -1000;
}

static void fill(rng *r, char *text, const char *alphabet, size_t longest) {
    size_t length = rng_below(r, longest + 1);
    for (size_t i = 0; i < LENGTH; i++) text[i] = i == length ? 0 : alphabet[rng_below(r, strlen(alphabet))];
}

static void make_words(rng *r, problem *p) {
    fill(r, p->a, "aAbB ,\xE9", LENGTH - 1);
    fill(r, p->b, "aAbB ,\xE9", 3);
    if (rng_below(r, 4) == 0) memcpy(p->b, p->a, p->size), p->b[LENGTH - 1] = 0;
}

static void make_numbers(rng *r, problem *p) {
    static const char *const starts[] = {
        "", "-", " \t+", "0", "0x", "-0X", "922337203685477580", "-922337203685477580", "1844674407370955161"};
    char digits[LENGTH];
    fill(r, digits, rng_below(r, 2) ? "0123456789" : "0011789aFxz ", rng_below(r, 2) ? 2 : LENGTH - 1);
    strcpy(p->a, starts[rng_below(r, COUNT_OF(starts))]);
    strncat(p->a, digits, LENGTH - 1 - strlen(p->a));
    fill(r, p->b, " -0123456789", 8);
}

static void compare(text_nam *nam, void (*make)(rng *, problem *)) {
    static problem problems[CASES];
    static answer answers[CASES];
    rng r = {9};
    for (size_t i = 0; i < CASES; i++) {
        problems[i] = (problem){.c = (int)(i % 384) - 128, .size = rng_below(&r, LENGTH)};
        make(&r, &problems[i]);
    }
    RUN_CELLS(nam, problem, problems, answer, answers, CASES);
    for (size_t i = 0; i < CASES; i++) {
        const problem *p = &problems[i];
        answer expected = {0};
        nam(NULL, p, &expected);
        for (int k = 0; k < NUMBERS; k++)
            if (answers[i].number[k] != expected.number[k])
                fail_msg("number %d of \"%s\", \"%s\", %d, %zu is %" PRId64 ", not %" PRId64, k, p->a, p->b, p->c,
                         p->size, answers[i].number[k], expected.number[k]);
        assert_memory_equal(answers[i].buffer, expected.buffer, sizeof expected.buffer);
    }
}

static void searches_and_compares(void **state) { compare(searching, make_words); }
static void copies(void **state) { compare(copying, make_words); }
static void splits(void **state) { compare(splitting, make_words), compare(splitting_with_a_rest, make_words); }
static void classifies(void **state) { compare(classifying, make_words); }
static void parses_and_divides(void **state) { compare(parsing, make_numbers); }
static void draws_the_hosts_random_numbers(void **state) { compare(drawing, make_words); }
static void sorts_stably(void **state) { compare(sorting, make_words); }

NAM void name_error(const nam_space *space, answer *out) { strcpy(out->buffer[0], strerror((int)space->x)); }

static void names_errors_as_the_host_does(void **state) {
    static answer got[EILSEQ + 1];
    nam_vec(answer) out = nam_vec_new(test_device, answer, EILSEQ + 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, name_error, nam_gpu_x(out.len), out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, got));
    for (int code = 0; code <= EILSEQ; code++) assert_string_equal(got[code].buffer[0], strerror(code));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(searches_and_compares),
                                       cmocka_unit_test(copies),
                                       cmocka_unit_test(splits),
                                       cmocka_unit_test(classifies),
                                       cmocka_unit_test(parses_and_divides),
                                       cmocka_unit_test(draws_the_hosts_random_numbers),
                                       cmocka_unit_test(names_errors_as_the_host_does),
                                       cmocka_unit_test(sorts_stably)};
    return RUN_DEVICE_TESTS(tests);
}
