/* A nam reads each global as the host had it at the nam_run, or at the nam_replay_run. */
#include "oracle.h"

#include <stdlib.h>
#include <string.h>

enum { CELLS = 40, LARGE = 5000 };

typedef void reader(const nam_space *, int *);

static void expect_results(nam_vec(int) v, int *expected) {
    int got[CELLS];
    assert_ok(nam_read(v, got));
    assert_memory_equal(got, expected, sizeof got);
}

static int *call_directly(reader *nam, int results[CELLS]) {
    for (size_t i = 0; i < CELLS; i++) {
        nam_space at = nam_cpu_x(i, CELLS);
        nam(&at, &results[i]);
    }
    return results;
}

/* `change` runs before each of three launches in one flow, and then before each run of a replay. */
static void check(reader *nam, void (*change)(int round)) {
    int expected[3][CELLS];
    nam_vec(int) v[3];
    nam_flow *flow = nam_flow_begin(test_device);
    for (int round = 0; round < 3; round++) {
        change(round);
        v[round] = nam_vec_new(test_device, int, CELLS);
        nam_run(flow, nam, nam_gpu_x(CELLS), v[round].cells);
        call_directly(nam, expected[round]);
    }
    change(3);
    assert_ok(nam_flow_end(flow));
    for (int round = 0; round < 3; round++) expect_results(v[round], expected[round]);
    assert_memory_not_equal(expected[0], expected[1], sizeof *expected);

    flow = nam_flow_begin(test_device);
    nam_run(flow, nam, nam_gpu_x(CELLS), v[0].cells);
    nam_replay *replay = nam_flow_keep(flow);
    for (int run = 0; run < 8; run++) {
        change(4 + run / 2);
        assert_ok(nam_replay_run(replay));
        call_directly(nam, expected[0]);
        change(99);
        expect_results(v[0], expected[0]);
    }
    nam_replay_free(replay);
    for (int round = 0; round < 3; round++) nam_vec_free(&v[round]);
}

#define FOLLOWS(name, ...)                                               \
    static NAM void name##_nam(const nam_space *s, int *out);            \
    static void name##_change(int round) { __VA_ARGS__; }                \
    static void name(void **state) { check(name##_nam, name##_change); } \
    static void name##_nam(const nam_space *s, int *out)

int visible = 3;
static char letter;
static struct {
    double scale;
    short offsets[3];
} __attribute__((aligned(64))) settings;

FOLLOWS(small_ones, visible = round, letter = (char)('a' + round), settings.scale = round / 2.0,
        settings.offsets[round % 3] = (short)round) {
    *out = visible + letter + settings.offsets[s->x % 3] + (int)(settings.scale > 1) + (int)((uintptr_t)&settings % 64);
}

static int table[LARGE], grid[70][70];

static NOINLINE int look_up(const int *in, size_t index) { return in[index]; }

FOLLOWS(large_ones, table[LARGE - 1] = round, table[round] = 7 * round, grid[69][round % 40] += 5) {
    *out = table[LARGE - 1] + look_up(table, s->x) + look_up(grid[69], s->x);
}

typedef struct {
    short key;
    int value;
} entry;

static const entry constant_table[1 << 16] = {{1, 2}, {3, 4}, [60000] = {5, 6}};
static unsigned unwritten_table[1 << 17] = {9, 8, [100000] = 7};
#ifdef __NAM_DEVICE__
#define SIDE 1
#else
#define SIDE 2
#endif
static const char table_of_each_side[1 << 18] = {SIDE, [200000] = 1};

FOLLOWS(constant_ones_of_any_size, visible = round) {
    entry found = constant_table[s->x % 2 * 59999 + (size_t)visible % 2];
    *out = found.key * 100 + found.value + (int)unwritten_table[s->x * 2500 + 2500] + constant_table[1].value;
    *out += table_of_each_side[s->x % 2 * 200000] == (s->x % 2 ? 1 : SIDE);
}

static int by_callback, by_struct, by_library;
static char *end_of_number;

typedef struct {
    int *place;
    long padding[4];
} handle;

static NOINLINE void set_through(handle h, int value) { *h.place = value; }
static int compare_and_note(const void *a, const void *b) { return by_callback = *(const int *)a + *(const int *)b; }

FOLLOWS(those_written_out_of_sight, qsort((int[]){round, 1}, 2, sizeof(int), compare_and_note),
        set_through((handle){.place = &by_struct}, round), memset(&by_library, round, 1),
        strtol(round % 2 ? "1" : "", round % 3 ? &end_of_number : NULL, 10)) {
    *out = by_callback * 10000 + by_struct * 100 + by_library + !end_of_number;
}

static int *counter(void) {
    static int count = 5;
    return &count;
}

FOLLOWS(a_static_of_a_function, *counter() = round * 3) { *out = *counter() + (int)s->x; }

static int small_target[4], large_target[LARGE];
static int *const constant_targets[] = {small_target + 1, large_target + 9};
static struct {
    const int *target;
    int scale;
} initialised = {small_target, 1};

FOLLOWS(those_that_others_point_at, small_target[1] = round, large_target[9] = 2 * round, initialised.scale = round) {
    *out = *constant_targets[s->x % 2] + initialised.target[1] * initialised.scale;
}

static struct {
    const char *name; /* no nam follows it */
    int value;
} labelled;

FOLLOWS(one_with_a_host_pointer_beside, labelled.name = "on the host", labelled.value = round) {
    *out = labelled.value;
}

static int twice(int x) { return 2 * x; }
static int (*operation)(int) = twice;
static int operand;

static NAM void apply(const nam_space *s, int *out) { *out = operation(operand); }

static nam_status run_once(reader *nam, int *result) {
    nam_vec(int) v = nam_vec_new(test_device, int, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, nam, nam_gpu_x(1), v.cells);
    nam_status status = nam_flow_end(flow) ?: nam_wait(test_device) ?: nam_read(v, result);
    nam_vec_free(&v);
    return status;
}

static void a_function_pointer_has_the_hosts_value(void **state) {
    int result;
    operand = 21;
    assert_ok(run_once(apply, &result));
    assert_int_equal(result, 42);
    operation = abs;
    operand = -5;
    assert_ok(run_once(apply, &result));
    assert_int_equal(result, 5);
}

static const int *weights;
static nam_slice(int) biases;

static NAM void weigh(const nam_space *s, int *out) { *out = weights[1] + biases.ptr[biases.len - 1]; }

static void pointers_are_like_those_in_arguments(void **state) {
    int result, on_host[] = {10, 20, 30};
    nam_vec(int) v = nam_vec_from(test_device, int, on_host, 3);
    weights = v.ptr, biases = v.slice;
    assert_ok(run_once(weigh, &result));
    assert_int_equal(result, 50);
    weights = on_host;
    assert_int_equal(run_once(weigh, &result), NAM_ERROR_BAD_ARGUMENT);
    assert_non_null(strstr(test_errors.message, "weights"));
    weights = v.ptr;
    nam_vec_free(&v);
    assert_int_equal(run_once(weigh, &result), NAM_ERROR_BAD_ARGUMENT);
}

static struct {
    int count;
    const int *rows[];
} flexible = {2, {NULL, NULL}};

const int **last_row(void) __asm__("renamed_last_row");
const int **last_row(void) {
    int abs(int); /* NOLINT(readability-redundant-declaration): no function that the static could belong to */
    static const int *row;
    return &row;
}

static NAM void add_rows(const nam_space *s, int *out) {
    *out = flexible.rows[flexible.count - 1][1] + (*last_row())[2];
}

static void pointers_are_found_however_they_are_declared(void **state) {
    int result;
    nam_vec(int) v = nam_vec_from(test_device, int, ((int[]){10, 20, 30}), 3);
    *last_row() = flexible.rows[1] = v.ptr;
    assert_ok(run_once(add_rows, &result));
    assert_int_equal(result, 50);
    nam_vec_free(&v);
}

static int maybe_written[4];
static volatile int choice;

static NOINLINE void bump(int **places, int which) { ++*places[which]; }

static NAM void write_somewhere(const nam_space *s, int *out) {
    int own = 1, *places[] = {&own, maybe_written};
    bump(places, choice);
    *out = own + *places[1];
}

static void a_write_that_may_reach_one_is_tested(void **state) {
    int result;
    maybe_written[0] = 40;
    assert_ok(run_once(write_somewhere, &result));
    assert_int_equal(result, 42);
    choice = 1;
    assert_int_equal(run_once(write_somewhere, &result), NAM_ERROR_ABORTED);
    assert_non_null(strstr(test_errors.message, "maybe_written"));
}

static _Thread_local int per_thread = 7;

static NAM void count_up(const nam_space *s, int *out) { *out = ++per_thread; }

static void a_thread_local_starts_from_its_initialiser(void **state) {
    int result;
    per_thread = 100;
    assert_ok(run_once(count_up, &result));
    assert_int_equal(result, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(small_ones),
                                       cmocka_unit_test(large_ones),
                                       cmocka_unit_test(constant_ones_of_any_size),
                                       cmocka_unit_test(those_written_out_of_sight),
                                       cmocka_unit_test(a_static_of_a_function),
                                       cmocka_unit_test(those_that_others_point_at),
                                       cmocka_unit_test(one_with_a_host_pointer_beside),
                                       cmocka_unit_test(a_function_pointer_has_the_hosts_value),
                                       cmocka_unit_test(pointers_are_like_those_in_arguments),
                                       cmocka_unit_test(pointers_are_found_however_they_are_declared),
                                       cmocka_unit_test(a_write_that_may_reach_one_is_tested),
                                       cmocka_unit_test(a_thread_local_starts_from_its_initialiser)};
    return RUN_DEVICE_TESTS(tests);
}
