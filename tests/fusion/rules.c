/* What is fused and packed, what is not, and when. */
#include "devices.h"
#include "nams.h"

#include <stdatomic.h>
#include <unistd.h>

enum { CELLS = 1001 };

typedef nam_vec(uint32_t) words;

static NAM void number(const nam_space *s, uint32_t *out) { *out = (uint32_t)s->x; }
static NAM void look_up(const nam_space *s, nam_slice(uint32_t) table, uint32_t *x) {
    *x = table.ptr[(*x + 1) % (uint32_t)table.len];
}
static NAM void count(const nam_space *s, const uint32_t *x, _Atomic uint32_t *sum) { atomic_fetch_add(sum, *x); }
static NAM void add_sum(const nam_space *s, uint32_t *x, _Atomic uint32_t *sum) { *x += atomic_load(sum); }
static NAM void set_both(const nam_space *s, uint32_t *first, uint32_t *second) {
    *second = 2;
    *first = 1;
}
static NAM void ramp(const nam_space *s, float *x) { *x = 1 + (float)s->x / 1021; }
static NAM_FAST void square(const nam_space *s, float *x) { *x *= *x; }
static NAM_FAST void lower(const nam_space *s, float *x, float by) { *x -= by; }
static NAM void step_byte(const nam_space *s, uint8_t *x) { *x = (uint8_t)(*x + s->x % 251); }

#define ROW nam_gpu_x(CELLS)

/* Runs the statement as a flow, of which so many dispatches must be fused and packed. */
#define assert_runs(device, fused_count, packed_count, ...) \
    do {                                                    \
        nam_status outcome = RUN_FLOW(device, __VA_ARGS__); \
        assert_ok(outcome);                                 \
        counts done = take_counts(device);                  \
        assert_int_equal(done.fused, fused_count);          \
        assert_int_equal(done.packed, packed_count);        \
    } while (0)

static words numbered(nam_device *device, size_t length) {
    words v = nam_vec_new(device, uint32_t, length);
    assert_ok(RUN_FLOW(device, nam_run(flow, number, nam_gpu_x(length), v.cells)));
    take_counts(device);
    return v;
}

static void assert_linear(words v, uint32_t slope, uint32_t start) {
    uint32_t got[CELLS];
    assert_ok(nam_read(nam_sub(v.slice, 0, CELLS), got));
    for (uint32_t i = 0; i < CELLS; i++) assert_int_equal(got[i], slope * i + start);
}

static void add(nam_flow *flow, const uint32_t *in, uint32_t *out, uint32_t k) {
    nam_run(flow, add_words, ROW, in, out, k);
}

static void fuses_across_files_and_past_strangers(void **state) {
    words a = nam_vec_new(eager, uint32_t, CELLS), b = nam_vec_clone(a);
    assert_runs(eager, 3, 3, nam_run(flow, number, ROW, a.cells); nam_run(flow, number, ROW, b.cells);
                add(flow, a.cells, b.cells, 5));
    assert_linear(b, 2, 5);
}

static void cuts_long_chains(void **state) {
    words a = numbered(eager, CELLS), b = numbered(eager, CELLS);
    assert_runs(eager, 48, 49, for (uint32_t i = 0; i < 49; i++) add(flow, a.cells, b.cells, i));
    assert_linear(b, 50, 48 * 49 / 2);
}

static void stops_at_marks_and_other_spaces(void **state) {
    words a = numbered(eager, CELLS + 1), b = numbered(eager, CELLS + 1);
    assert_runs(eager, 0, 2, add(flow, a.cells, b.cells, 1); nam_flow_mark(flow); add(flow, a.cells, b.cells, 1));
    assert_runs(eager, 0, 2, add(flow, a.cells, b.cells, 1);
                nam_run(flow, add_words, nam_gpu_x(CELLS + 1), a.cells, b.cells, 1));
    assert_linear(b, 5, 4);
    assert_int_equal(element(b, CELLS), 2 * CELLS + 1);
}

static void stops_at_another_cells_element(void **state) {
    words a = nam_vec_new(eager, uint32_t, CELLS + 4), b = nam_vec_clone(a);
    assert_runs(eager, 0, 2, nam_run(flow, number, ROW, a.cells); add(flow, a.cells + 4, b.cells, 0));
    assert_int_equal(element(b, 0), 4);
}

static void shares_slices_that_nobody_writes(void **state) {
    words table = numbered(eager, CELLS + 2), x = numbered(eager, CELLS);
    assert_runs(eager, 2, 2, nam_run(flow, look_up, ROW, table.slice, x.cells);
                nam_run(flow, look_up, ROW, table.slice, x.cells));
    assert_linear(x, 1, 2);
    assert_runs(eager, 0, 2, add(flow, x.cells, table.cells, 0); nam_run(flow, look_up, ROW, table.slice, x.cells));
    assert_int_equal(element(x, 0), 8);
}

static void waits_for_atomics(void **state) {
    words x = nam_vec_new(eager, uint32_t, CELLS), sum = nam_vec_new(eager, uint32_t, 1);
    assert_runs(eager, 2, 1, nam_run(flow, number, ROW, x.cells); nam_run(flow, count, ROW, x.cells, sum.atomic);
                nam_run(flow, add_sum, ROW, x.cells, sum.atomic));
    assert_linear(x, 1, CELLS * (CELLS - 1) / 2);
}

static void keeps_the_order_of_two_stores(void **state) {
    words a = numbered(eager, CELLS), b = numbered(eager, CELLS);
    assert_runs(eager, 0, 1, nam_run(flow, set_both, ROW, a.cells, b.cells));
    assert_linear(b, 0, 2);
    assert_runs(eager, 0, 0, nam_run(flow, set_both, ROW, b.cells, b.cells));
    assert_linear(b, 0, 1);
}

static void fuses_misaligned_elements_without_packing(void **state) {
    words a = numbered(eager, CELLS + 1), b = numbered(eager, CELLS);
    assert_runs(eager, 2, 0, add(flow, a.cells + 1, b.cells, 0); add(flow, a.cells + 1, b.cells, 0));
    assert_linear(b, 3, 2);
}

/* A fused multiply-add would round once. */
static void rounds_between_fast_nams(void **state) {
    nam_vec(float) x = nam_vec_new(eager, float, CELLS);
    assert_runs(eager, 3, 3, nam_run(flow, ramp, ROW, x.cells); nam_run(flow, square, ROW, x.cells);
                nam_run(flow, lower, ROW, x.cells, 1));
    float got[CELLS];
    assert_ok(nam_read(x, got));
    for (size_t i = 0; i < CELLS; i++) {
        nam_space cell = nam_cpu_x(i, CELLS);
        float expected;
        ramp(&cell, &expected);
        square(&cell, &expected);
        lower(&cell, &expected, 1);
        assert_memory_equal(&got[i], &expected, sizeof expected);
    }
}

static void each_can_be_disabled(void **state) {
    for (int fuses = 0; fuses < 2; fuses++) {
        nam_device *device = open_without(fuses ? "fusion-thresholds,widening" : "fusion-thresholds,fusion");
        words a = numbered(device, CELLS), b = numbered(device, CELLS);
        assert_runs(device, fuses ? 2 : 0, fuses ? 0 : 2, add(flow, a.cells, b.cells, 1);
                    add(flow, a.cells, b.cells, 2));
        assert_linear(b, 3, 3);
        nam_close(device);
    }
}

static void compiles_only_for_what_repeats(void **state) {
    nam_device *device = open_without("");
    words a = numbered(device, CELLS), b = numbered(device, CELLS);
    assert_runs(device, 0, 0, for (int i = 0; i < 160; i++) add(flow, a.cells, b.cells, 0));
    assert_runs(device, 160, 0, for (int i = 0; i < 160; i++) add(flow, a.cells, b.cells, 0));
    assert_linear(b, 321, 0);

    words large = numbered(device, 1 << 21);
    assert_runs(device, 0, 0, nam_run(flow, add_words, nam_gpu_x(large.len), large.cells, large.cells, 0));
    for (int i = 0; i < 100 && !take_counts(device).packed; i++) {
        assert_true(i < 99);
        assert_ok(RUN_FLOW(device, nam_run(flow, number, nam_gpu_x(large.len), large.cells)));
    }
    assert_linear(large, 1, 0);
    nam_close(device);
}

static void replays_take_new_values(void **state) {
    nam_device *device = open_without("");
    words a = numbered(device, CELLS), b = numbered(device, CELLS);
    nam_flow *flow = nam_flow_begin(device);
    add(flow, a.cells, b.cells, 1);
    add(flow, a.cells, b.cells, 10);
    nam_step second = nam_flow_step(flow);
    nam_replay *replay = nam_flow_keep(flow);
    assert_int_equal(take_counts(device).fused, 2);
    assert_ok(nam_replay_run(replay));
    assert_ok(nam_replay_update(replay, second, add_words, a.cells, b.cells, 100));
    assert_ok(nam_replay_run(replay));
    assert_linear(b, 5, 112);
    nam_replay_free(replay);
    nam_close(device);
}

static void traces_name_the_members(void **state) {
    char path[] = "/tmp/nam-fusion-XXXXXX", text[4096] = "";
    int file = mkstemp(path);
    setenv("NAM_TRACE", path, true);
    nam_device *device = open_without("fusion-thresholds");
    unsetenv("NAM_TRACE");
    words a = nam_vec_new(device, uint32_t, CELLS), b = nam_vec_clone(a);
    assert_runs(device, 2, 2, nam_run(flow, number, ROW, a.cells); add(flow, a.cells, b.cells, 5));
    nam_close(device);
    assert_true(read(file, text, sizeof text - 1) > 0);
    close(file);
    unlink(path);
    assert_non_null(strstr(text, "\"number + add_words, 4 wide\""));
    assert_non_null(strstr(text, "\"bytes\":12012"));
    assert_null(strstr(text, "\"add_words\""));
}

/* More than 65535 tiles of 128, since a misaligned stream is not packed. */
static void covers_more_tiles_than_an_axis_holds(void **state) {
    enum { MANY = 65536 * 128 + 77 };
    nam_device *device = open_without("fusion-thresholds,large-limits");
    nam_vec(uint8_t) x = nam_vec_new(device, uint8_t, MANY + 2);
    assert_runs(device, 2, 0, for (int i = 0; i < 2; i++) nam_run(flow, step_byte, nam_gpu_x(MANY), x.cells + 1));
    static uint8_t got[MANY + 2];
    assert_ok(nam_read(x, got));
    size_t wrong = got[0] + got[MANY + 1];
    for (size_t i = 0; i < MANY; i++) wrong += got[i + 1] != (uint8_t)(2 * (i % 251));
    assert_int_equal(wrong, 0);
    nam_close(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fuses_across_files_and_past_strangers),
        cmocka_unit_test(cuts_long_chains),
        cmocka_unit_test(stops_at_marks_and_other_spaces),
        cmocka_unit_test(stops_at_another_cells_element),
        cmocka_unit_test(shares_slices_that_nobody_writes),
        cmocka_unit_test(waits_for_atomics),
        cmocka_unit_test(keeps_the_order_of_two_stores),
        cmocka_unit_test(fuses_misaligned_elements_without_packing),
        cmocka_unit_test(rounds_between_fast_nams),
        cmocka_unit_test(each_can_be_disabled),
        cmocka_unit_test(compiles_only_for_what_repeats),
        cmocka_unit_test(replays_take_new_values),
        cmocka_unit_test(traces_name_the_members),
        cmocka_unit_test(covers_more_tiles_than_an_axis_holds),
    };
    return cmocka_run_group_tests(tests, open_both, close_both);
}
