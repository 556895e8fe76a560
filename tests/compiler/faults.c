/* A cell that fails names its line, keeps what it stored, stores nothing more, and does not hang its tile. */
#include "oracle.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 128, TILE = 64 };

static int cells[CELLS];

/* Reads the cells once the fault has been cleared. */
static void expect_fault(nam_flow *flow, nam_vec(int) v, nam_status code, int line, const char *text) {
    assert_ok(nam_flow_end(flow));
    assert_int_equal(nam_wait(test_device), code);
    assert_int_equal(test_errors.line, line);
    if (!strstr(test_errors.message, text)) fail_msg("no `%s` in: %s", text, test_errors.message);
    assert_ok(nam_read(v, cells));
}

enum { ASSERT_LINE = __LINE__ + 2 };
static NOINLINE int checked(size_t x) {
    assert(x != 77);
    return 2;
}

static NAM void fail_in_helper(const nam_space *s, int *cell) {
    *cell = 1;
    *cell += checked(s->x);
}

static void an_assertion_in_a_helper(void **state) {
    nam_vec(int) v = nam_vec_new(test_device, int, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, fail_in_helper, nam_gpu_x(CELLS), v.cells);
    expect_fault(flow, v, NAM_ERROR_ABORTED, ASSERT_LINE, "x != 77");
    assert_non_null(strstr(test_errors.message, "77, 0"));
    assert_int_equal(cells[77], 1);
}

enum { EXIT_LINE = __LINE__ + 2 };
static NAM void quit(const nam_space *s, int *cell, int way) {
    if (s->x == 3) way == 0 ? exit(0) : way == 1 ? _Exit(1) : quick_exit(1);
    *cell = 1;
}

static void each_way_to_exit(void **state) {
    static const char *const texts[] = {"exit() was called", "_Exit()", "quick_exit()"};
    nam_vec(int) v = nam_vec_new(test_device, int, CELLS);
    for (int way = 0; way < 3; way++) {
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, quit, nam_gpu_x(CELLS), v.cells, way);
        expect_fault(flow, v, NAM_ERROR_ABORTED, EXIT_LINE, texts[way]);
        assert_int_equal(cells[3], 0);
    }
}

enum { ABORT_LINE = __LINE__ + 4 };
static NAM void fail_between_barriers(const nam_space *s, int *cell, size_t victim, NAM_TILE int t[TILE]) {
    for (int round = 1; round <= 4; round++) {
        t[s->cell_x] = *cell = round;
        if (s->x == victim && round == 2) abort();
        nam_sync(s);
        *cell = t[(s->cell_x + 1) % TILE] + 10;
        nam_sync(s);
    }
}

static void a_failure_between_barriers(void **state) {
    nam_vec(int) v = nam_vec_new(test_device, int, CELLS);
    nam_space space = nam_tiled(nam_gpu_x(CELLS), TILE);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, fail_between_barriers, space, v.cells, 70, NAM_TILE_MEM);
    expect_fault(flow, v, NAM_ERROR_ABORTED, ABORT_LINE, "abort");
    assert_int_equal(cells[70], 2);

    flow = nam_flow_begin(test_device);
    nam_run(flow, fail_between_barriers, space, v.cells, CELLS, NAM_TILE_MEM);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(v, cells));
    for (int i = 0; i < CELLS; i++) assert_int_equal(cells[i], 14);
}

enum { RECURSION_LINE = __LINE__ + 1 };
static uint64_t dive(uint64_t depth) { return depth ? mix(dive(depth - 1), depth) : 0; }

static NAM void recurse(const nam_space *s, int *cell) { *cell = (int)dive(s->x == 5 ? 1u << 30 : 3); }

static void endless_recursion_overflows(void **state) {
    nam_vec(int) v = nam_vec_new(test_device, int, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, recurse, nam_gpu_x(CELLS), v.cells);
    expect_fault(flow, v, NAM_ERROR_STACK_OVERFLOW, RECURSION_LINE, "5, 0");
    assert_int_equal(cells[5], 0);
}

enum { ARRAY_LINE = __LINE__ + 2 };
static NAM void huge_array(const nam_space *s, int *cell, size_t length) {
    int scratch[length];
    scratch[s->x % length] = 1;
    scratch[(size_t)*cell] = 2;
    *cell = scratch[s->x % length];
}

static void a_huge_array_overflows(void **state) {
    nam_vec(int) v = nam_vec_new(test_device, int, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, huge_array, nam_gpu_x(CELLS), v.cells, ((size_t)1 << 62) + 1); /* Its size wraps to 4. */
    expect_fault(flow, v, NAM_ERROR_STACK_OVERFLOW, ARRAY_LINE, "stack");
}

enum { CALL_LINE = __LINE__ + 3 };
static NAM void call_nothing(const nam_space *s, int *cell) {
    static int (*const table[])(size_t) = {checked, NULL};
    *cell = table[s->x == 9](0);
}

static void a_null_function_pointer(void **state) {
    nam_vec(int) v = nam_vec_new(test_device, int, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, call_nothing, nam_gpu_x(CELLS), v.cells);
    expect_fault(flow, v, NAM_ERROR_ABORTED, CALL_LINE, "function pointer");
}

static NAM void churn(const nam_space *s, int *cell, unsigned rounds) {
    unsigned state = 0;
    for (unsigned i = 0; i < rounds; i++) state = state * state + 12345 + i;
    *cell = (int)state;
}

static void a_loop_that_the_driver_cuts_short(void **state) {
    enum { ROUNDS = 700001 };
    int expected;
    churn(NULL, &expected, ROUNDS);
    nam_vec(int) v = nam_vec_new(test_device, int, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, churn, nam_gpu_x(1), v.cells, ROUNDS);
    assert_ok(nam_flow_end(flow));
    nam_status status = nam_wait(test_device);
    assert_ok(nam_read(v, cells));
    if (status) assert_true(status == NAM_ERROR_LIMIT && nam_info(test_device)->max_loop_iterations);
    if (!status) assert_int_equal(cells[0], expected);
}

enum { FILL_LINE = __LINE__ + 2 };
static NOINLINE void fill(int *first, int count) {
    for (int *at = first; at < first + count; at++) *at = at == first ? 3 : at[-1] * at[-1];
}

static NAM void fill_cell(const nam_space *s, int *cell, int count) { fill(cell, s->x == 9 ? count : 1); }

static void a_loop_that_may_leave_the_cell(void **state) {
    nam_vec(int) v = nam_vec_new(test_device, int, CELLS);
    for (int count = 1; count <= 2; count++) {
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, fill_cell, nam_gpu_x(10), v.cells, count);
        if (count == 1) assert_ok(nam_flow_end(flow) ?: nam_wait(test_device));
        if (count == 2) expect_fault(flow, v, NAM_ERROR_OUT_OF_BOUNDS, FILL_LINE, "`cell`");
    }
    assert_int_equal(cells[10], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_that_the_driver_cuts_short), cmocka_unit_test(a_loop_that_may_leave_the_cell),
        cmocka_unit_test(an_assertion_in_a_helper),          cmocka_unit_test(a_failure_between_barriers),
        cmocka_unit_test(endless_recursion_overflows),       cmocka_unit_test(a_huge_array_overflows),
        cmocka_unit_test(a_null_function_pointer),           cmocka_unit_test(each_way_to_exit),
    };
    return RUN_DEVICE_TESTS(tests);
}
