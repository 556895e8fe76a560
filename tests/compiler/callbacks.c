/* A function has one address on the host and in a nam. */
#include "harness.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 70 };

typedef int unary(int);
typedef unary *unary_pointer;
NAM_TYPE(unary_pointer);

unary *cube_from_elsewhere(void);
void set_offset(int value);
int add_offset(int x);

static int twice(int x) { return 2 * x; }
static int negate(int x) { return -x; }

static nam_vec(int) counting(void) {
    int numbers[CELLS];
    for (int i = 0; i < CELLS; i++) numbers[i] = i - 9;
    return nam_vec_from(test_device, int, numbers, CELLS);
}

/* Cell i must have applied the (i % count)-th function to its number. */
static void expect_applied(nam_flow *flow, nam_vec(int) v, unary *const *functions, int count) {
    int found[CELLS];
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(v, found));
    for (int i = 0; i < CELLS; i++) assert_int_equal(found[i], functions[i % count](i - 9));
    nam_vec_free(&v);
}

static NAM void apply(const nam_space *s, int *cell, int function(int)) { *cell = function(*cell); }

static void an_argument(void **state) {
    set_offset(1000);
    unary *functions[] = {twice, negate, abs, add_offset, cube_from_elsewhere()};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        nam_vec(int) v = counting();
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, apply, nam_gpu_x(CELLS), v.cells, functions[i]);
        expect_applied(flow, v, &functions[i], 1);
    }
}

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-non-prototype"
static NAM void apply_old_style(const nam_space *s, int *cell, int (*function)()) { *cell = function(*cell); }
#pragma clang diagnostic pop

static int only_the_host_points_at(int x) { return x ^ 5; }

static void one_without_a_prototype(void **state) {
    unary *function = only_the_host_points_at;
    nam_vec(int) v = counting();
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, apply_old_style, nam_gpu_x(CELLS), v.cells, function);
    expect_applied(flow, v, &function, 1);
}

typedef struct {
    int count;
    union {
        unary *functions[2];
        long unused;
    };
} choice;

static NAM void apply_field(const nam_space *s, int *cell, choice c) { *cell = c.functions[s->x % c.count](*cell); }

static void a_field(void **state) {
    choice c = {2, {{negate, cube_from_elsewhere()}}};
    nam_vec(int) v = counting();
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, apply_field, nam_gpu_x(CELLS), v.cells, c);
    expect_applied(flow, v, c.functions, 2);
}

static NAM void choose(const nam_space *s, unary_pointer *function) {
    static unary *const table[] = {negate, twice, abs};
    if (!*function) *function = table[s->x % 3];
}

static NAM void apply_own(const nam_space *s, int *cell, const unary_pointer *function) { *cell = (*function)(*cell); }

/* The host calls what a nam has stored, and the other way round. */
static void elements_of_a_vector(void **state) {
    unary *functions[CELLS] = {[5] = cube_from_elsewhere()};
    nam_vec(unary_pointer) chosen = nam_vec_from(test_device, unary_pointer, functions, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, choose, nam_gpu_x(CELLS), chosen.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(chosen, functions));
    assert_true(functions[0] == negate && functions[1] == twice && functions[2] == abs);

    nam_vec(int) v = counting();
    flow = nam_flow_begin(test_device);
    nam_run(flow, apply_own, nam_gpu_x(CELLS), v.cells, chosen.cells);
    expect_applied(flow, v, functions, CELLS);
}

static NAM void compare(const nam_space *s, int *cell, unary *function) {
    *cell = function == twice ? 2 * *cell : function ? -*cell : 0;
}

static void pointers_compare(void **state) {
    unary *functions[] = {twice, negate};
    for (int i = 0; i < 2; i++) {
        nam_vec(int) v = counting();
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, compare, nam_gpu_x(CELLS), v.cells, functions[i]);
        expect_applied(flow, v, &functions[i], 1);
    }
}

static struct {
    unary *step;
} hooks = {twice};

static NAM void apply_hook(const nam_space *s, int *cell) { *cell = hooks.step((int)s->x - 9); }

static void a_global_in_a_replay(void **state) {
    nam_vec(int) v = counting();
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, apply_hook, nam_gpu_x(CELLS), v.cells);
    nam_replay *replay = nam_flow_keep(flow);
    unary *functions[] = {twice, cube_from_elsewhere(), twice};
    for (int i = 0; i < 3; i++) {
        int found[CELLS];
        hooks.step = functions[i];
        assert_ok(nam_replay_run(replay));
        assert_ok(nam_read(v, found));
        assert_int_equal(found[20], functions[i](11));
    }
    nam_replay_free(replay);
}

typedef struct {
    int at[5];
} row;
NAM_TYPE(row);

static int rising(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static int falling(const void *a, const void *b) { return rising(b, a); }

static NAM void sort(const nam_space *s, row *cell, int (*order)(const void *, const void *)) {
    qsort(cell->at, 5, sizeof(int), order);
}

static void a_callback_of_the_c_library(void **state) {
    row numbers = {{3, 1, 4, 0, 2}};
    nam_vec(row) v = nam_vec_from(test_device, row, &numbers, 1);
    for (int falls = 0; falls < 2; falls++) {
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, sort, nam_gpu_x(1), v.cells, falls ? falling : rising);
        assert_ok(nam_flow_end(flow));
        assert_ok(nam_read(v, &numbers));
        for (int i = 0; i < 5; i++) assert_int_equal(numbers.at[i], falls ? 4 - i : i);
    }
}

/* These have the right type, and must not trouble the tests above. */
static int calls, *table_on_host;
static int opens_a_file(int x) { return x > 0 && fopen("absent", "r"); }
static int counts_calls(int x) { return calls += x; }
static int looks_up(int x) { return table_on_host[x & 1]; }

static void expect_fault(unary *function, const char *text) {
    nam_vec(int) v = counting();
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, apply, nam_gpu_x(CELLS), v.cells, function);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(nam_wait(test_device), NAM_ERROR_ABORTED);
    if (!strstr(test_errors.message, text)) fail_msg("no `%s` in: %s", text, test_errors.message);
}

static void what_a_device_cannot_run_is_a_fault(void **state) {
    expect_fault(opens_a_file, "in `opens_a_file`, `fopen` is not defined");
    expect_fault(counts_calls, "in `counts_calls`, `calls` is a global");
    expect_fault(looks_up, "`looks_up`, but the global pointer `table_on_host`");
    expect_fault(raise, "`raise` is not defined");
    expect_fault(NULL, "null or invalid");
}

/* To LLVM, this has the type of `visit`. If it counted, the launch would be E1009. */
static void clear(float *target) { *target = 0; }
void (*volatile keeps_clear)(float *) = clear;

typedef struct {
    int *shared;
    void (*visit)(const int *);
} visitor;

static void check_positive(const int *number) {
    if (*number < 0) abort();
}

static NAM void visit(const nam_space *s, visitor v) { v.visit(v.shared + 9); }

static void a_function_of_another_c_type_does_not_count(void **state) {
    nam_vec(int) v = counting();
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, visit, nam_gpu_x(CELLS), (visitor){v.ptr, check_positive});
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_wait(test_device));
}

int main(void) {
    int on_stack[2] = {0};
    table_on_host = on_stack;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_argument),
        cmocka_unit_test(one_without_a_prototype),
        cmocka_unit_test(a_field),
        cmocka_unit_test(elements_of_a_vector),
        cmocka_unit_test(pointers_compare),
        cmocka_unit_test(a_global_in_a_replay),
        cmocka_unit_test(a_callback_of_the_c_library),
        cmocka_unit_test(what_a_device_cannot_run_is_a_fault),
        cmocka_unit_test(a_function_of_another_c_type_does_not_count),
    };
    return RUN_DEVICE_TESTS(tests);
}
