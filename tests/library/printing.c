/* printf and its kin: a nam prints what a direct call prints, and a full buffer drops whole calls and says so. */
#include "harness.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_TEXT = 1 << 16 };

typedef struct {
    char out[MOST_TEXT], err[MOST_TEXT];
    size_t out_size, err_size;
} printed;

typedef struct {
    FILE *stream, *file;
    int saved;
} redirection;

static redirection redirect(FILE *stream) {
    redirection r = {stream, tmpfile(), dup(fileno(stream))};
    assert_non_null(r.file);
    fflush(stream);
    dup2(fileno(r.file), fileno(stream));
    return r;
}

static size_t restore(redirection r, char *text) {
    fflush(r.stream);
    dup2(r.saved, fileno(r.stream));
    close(r.saved);
    assert_int_equal(fseek(r.file, 0, SEEK_SET), 0);
    size_t size = fread(text, 1, MOST_TEXT - 1, r.file);
    text[size] = 0;
    fclose(r.file);
    return size;
}

#define CAPTURE(into, ...)                                            \
    do {                                                              \
        redirection out_ = redirect(stdout), err_ = redirect(stderr); \
        __VA_ARGS__;                                                  \
        (into).err_size = restore(err_, (into).err);                  \
        (into).out_size = restore(out_, (into).out);                  \
    } while (0)

static printed got, expected;

static void compare(void (*nam)(const nam_space *, int)) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, nam, nam_gpu_x(1), -7);
    nam_status status;
    CAPTURE(got, status = nam_flow_end(flow), status = status ? status : nam_wait(test_device));
    assert_ok(status);
    CAPTURE(expected, nam(NULL, -7));
    assert_string_equal(got.out, expected.out);
    assert_string_equal(got.err, expected.err);
    assert_int_equal(got.out_size, expected.out_size);
    assert_memory_equal(got.out, expected.out, expected.out_size);
}

NAM void conversions(const nam_space *space, int n) {
    char unterminated[3] = {'a', (char)('b' - n), 'c'};
    printf("%d %+5i|%-6u|%#o %#x %08X %c%%\n", n, n, -n, n, n, n, 'A' - n);
    printf("%hhd %hhu %hd %hx %ld %llu %zu %td %jd %p\n", (signed char)(n * 30), (unsigned char)n, (short)n,
           (unsigned short)n, n * 10000000000L, (unsigned long long)n, (size_t)n, (ptrdiff_t)n, (intmax_t)n,
           (void *)(uintptr_t)n);
    printf("%f %.3e %G %a %10.2lf %f %d\n", n / 3.0, n * 1e100, n * 1e-10, n * 0.1f, n * 1.0, n * (double)INFINITY, n);
    printf("[%s] [%8s] [%.3s] [%.*s] [%*.*s] [%*d] [%s]\n", "exactly8", "", unterminated, 2, unterminated, n, n,
           "whole", n, n, n < 0 ? "yes" : "no");
}

static void report(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

NAM void streams(const nam_space *space, int n) {
    puts("100% plain");
    putchar('z' + n);
    fputs("to stdout", stdout);
    fwrite("a\0b\n", 2, 2, stdout);
    fputc('!', n < 0 ? stderr : stdout);
    report("%s %d\n", "to stderr", n);
    for (int i = 0; i < 3; i++) {
        errno = n < 0 ? ENOMEM + i : 0;
        perror((const char *[]){"100%d", "", NULL}[i]);
    }
    fflush(stdout);
}

static struct {
    FILE *results, *errors;
} logs;

NAM void logs_where_the_host_says(const nam_space *space, int n) {
    fprintf(logs.results, "result %d\n", n);
    fputs("error\n", logs.errors);
}

static void takes_streams_from_the_host(void **state) {
    logs.results = stdout, logs.errors = stderr;
    compare(logs_where_the_host_says);
}

NAM void binary(const nam_space *space, int n) {
    const char *format = n < 0 ? "%08b %#B %s\n" : ""; /* which the compiler's check of formats may not know */
    printf(format, -n, -n, "after");
}

/* AddressSanitizer does not know this conversion either, and says so on stderr. */
static void formats_binary_numbers(void **state) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, binary, nam_gpu_x(1), -7);
    CAPTURE(got, nam_flow_end(flow), nam_wait(test_device));
    assert_string_equal(got.out, "00000111 0B111 after\n");
}

static void formats_as_the_host_does(void **state) { compare(conversions); }
static void writes_to_both_streams(void **state) { compare(streams); }

NAM void flood(const nam_space *space, _Atomic unsigned *accepted) {
    if (printf("cell %04zu\n", space->x) >= 0) atomic_fetch_add(accepted, 1);
}

static void drops_whole_calls_when_full(void **state) {
    enum { CELLS = 4000, ROOM = 4096, RECORD = 32, LINE = sizeof "cell 0000\n" - 1 };
    nam_device *device = nam_open(&(nam_options){.print_bytes = ROOM});
    nam_vec(unsigned) counter = nam_vec_new(device, unsigned, 1);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, flood, nam_gpu_x(CELLS), counter.atomic);
    CAPTURE(got, nam_flow_end(flow), nam_wait(device));
    unsigned accepted;
    assert_ok(nam_read(counter, &accepted));
    nam_close(device);

    assert_int_equal(accepted, ROOM / RECORD);
    assert_int_equal(got.out_size, accepted * LINE);
    for (size_t i = 0; i < accepted; i++) assert_memory_equal(got.out + i * LINE, "cell ", 5);
    char dropped[16];
    snprintf(dropped, sizeof dropped, "%u", CELLS - accepted);
    assert_non_null(strstr(got.err, dropped));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_as_the_host_does), cmocka_unit_test(formats_binary_numbers),
        cmocka_unit_test(writes_to_both_streams), cmocka_unit_test(takes_streams_from_the_host),
        cmocka_unit_test(drops_whole_calls_when_full)};
    return RUN_DEVICE_TESTS(tests);
}
