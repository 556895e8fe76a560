/* setjmp and longjmp within a cell, against direct calls. */
#include <harness.h>

#include <stdlib.h>
#include <string.h>

/* A recursive-descent parser that throws, and whose parentheses catch division by zero. */
typedef struct {
    const char *at;
    jmp_buf *handler;
    void (*jump)(jmp_buf, int);
} parser;

enum { BY_ZERO = 2, BAD_SYNTAX };

static _Noreturn void fail_with(parser *p, int why) {
    p->jump(*p->handler, why);
    __builtin_unreachable();
}

static uint32_t sum(parser *p);

static uint32_t bracketed(parser *p) {
    jmp_buf here, *outer = p->handler;
    volatile uint32_t value = 77;
    p->handler = &here;
    switch (setjmp(here)) {
    case 0: value = sum(p); break;
    case BY_ZERO: break;
    default: longjmp(*outer, BAD_SYNTAX);
    }
    p->handler = outer;
    if (*p->at++ != ')') fail_with(p, BAD_SYNTAX);
    return value;
}

static uint32_t term(parser *p) {
    char c = *p->at++;
    if (c != '(' && (c < '0' || c > '9')) fail_with(p, BAD_SYNTAX);
    return c == '(' ? bracketed(p) : (uint32_t)(c - '0');
}

static uint32_t sum(parser *p) {
    uint32_t value = term(p);
    for (char sign; (sign = *p->at) == '+' || sign == '/';) {
        p->at++;
        uint32_t next = term(p);
        if (sign == '/' && !next) fail_with(p, BY_ZERO);
        value = sign == '+' ? value + next : value / next;
    }
    return value;
}

NAM void parses(const nam_space *s, uint32_t *out) {
    static const char *const texts[] = {"1+2",     "8/(1+1)",    "(1/0)+1", "1/0", "((3+(4/0))/7)+x",
                                        "(((?)))", "(1+(2/0))/2"};
    jmp_buf top;
    parser p = {texts[s->x % COUNT_OF(texts)], &top, longjmp};
    if (setjmp(top))
        *out = 1000;
    else
        *out = sum(&p);
}

static _Thread_local jmp_buf retry;

static int compare_or_jump(const void *a, const void *b) {
    if (*(const int *)a == *(const int *)b) longjmp(retry, 0);
    return *(const int *)a - *(const int *)b;
}

/* Jumps out of the C library, again and again, past an array that would otherwise fill the stack. */
NAM void retries(const nam_space *s, uint32_t *out) {
    volatile uint32_t tries = 0;
    size_t count = 300 + s->x % 3;
    uint32_t kept[count];
    kept[count - 1] = 5;
    if (setjmp(retry) == 1) tries++;
    int numbers[count];
    numbers[0] = 3, numbers[1] = tries < 20 + s->x % 5 ? 3 : 1;
    qsort(numbers, 2, sizeof *numbers, compare_or_jump);
    *out = tries * 100 + (uint32_t)numbers[0] * 10 + kept[count - 1];
}

static void descend(jmp_buf *target, uint32_t depth, uint32_t catcher, uint32_t *trail) {
    sigjmp_buf own;
    if (sigsetjmp(own, 0)) {
        *trail += 1000 * depth;
        return;
    }
    if (depth == 5) siglongjmp(*target, 1);
    descend(depth == catcher ? &own : target, depth + 1, catcher, trail);
    *trail += 1;
}

/* Each activation of a function has a setjmp of its own. */
NAM void lands_in_one_activation(const nam_space *s, uint32_t *out) {
    *out = 0;
    descend(NULL, 0, (uint32_t)s->x % 5, out);
}

typedef void cell_nam(const nam_space *s, uint32_t *out);

static void expect_as_direct(cell_nam *nam) {
    enum { N = 70 };
    uint32_t got[N], expected;
    nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, N);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, nam, nam_gpu_x(N), out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, got));
    for (size_t i = 0; i < N; i++) {
        nam(&(nam_space){.x = i}, &expected);
        assert_int_equal(got[i], expected);
    }
}

static void jumps_match_direct_calls(void **state) {
    expect_as_direct(parses);
    expect_as_direct(retries);
    expect_as_direct(lands_in_one_activation);
}

static __attribute__((noinline)) int set_and_return(jmp_buf buffer) {
    if (setjmp(buffer)) return 1;
    return 0;
}

NAM void jumps_too_late(const nam_space *s, uint32_t *out) {
    jmp_buf stale;
    if (!set_and_return(stale) && s->x == 3) longjmp(stale, 1);
}

static void a_jump_to_a_function_that_has_returned_is_a_fault(void **state) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, jumps_too_late, nam_gpu_x(8), nam_vec_new(test_device, uint32_t, 8).cells);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(nam_wait(test_device), NAM_ERROR_ABORTED);
    assert_non_null(strstr(test_errors.message, "longjmp"));
    assert_non_null(strstr(test_errors.message, "cell (3, 0, 0)"));
}

static int halve_if_even(uint32_t x) {
    jmp_buf failure;
    if (setjmp(failure)) return -1;
    if (x % 2) longjmp(failure, 1);
    return (int)x / 2;
}

NAM void catches_before_a_barrier(const nam_space *s, int *out) {
    NAM_TILE int results[8];
    results[s->cell_x] = halve_if_even((uint32_t)s->x);
    nam_sync(s);
    *out = results[7 - s->cell_x];
}

static void a_jump_that_a_helper_catches_skips_no_barrier(void **state) {
    int got[8];
    nam_vec(int) out = nam_vec_new(test_device, int, 8);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, catches_before_a_barrier, nam_tiled(nam_gpu_x(8), 8), out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, got));
    for (uint32_t x = 0; x < 8; x++) assert_int_equal(got[x], halve_if_even(7 - x));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(jumps_match_direct_calls),
                                       cmocka_unit_test(a_jump_that_a_helper_catches_skips_no_barrier),
                                       cmocka_unit_test(a_jump_to_a_function_that_has_returned_is_a_fault)};
    return RUN_DEVICE_TESTS(tests);
}
