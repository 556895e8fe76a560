/* Globals that a nam reaches both by name and through pointers. Every test runs on the default device, and again with
 * no unified memory. */
#include <harness.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL = 4, LARGE = 1000, STEPS = 7 };

static int small[SMALL], large[LARGE];

NAM void add(const nam_space *s, int *cell, int amount) { *cell += amount + (int)s->x; }
NAM void read_both(const nam_space *s, int *out) { *out = small[s->x % SMALL] * 1000 + large[s->x]; }

static void check_both(nam_vec(int) out, int rounds) {
    static int got[LARGE];
    assert_ok(nam_read(out, got));
    for (int i = 0; i < LARGE; i++) assert_int_equal(got[i], rounds * ((5 + i % SMALL) * 1000 + 7 + i));
}

static void a_name_sees_what_earlier_work_wrote(void **state) {
    memset(small, 0, sizeof small);
    memset(large, 0, sizeof large);
    nam_vec(int) few = nam_vec_wrap(test_device, int, small, SMALL),
                 many = nam_vec_wrap(test_device, int, large, LARGE);
    nam_vec(int) out = nam_vec_new(test_device, int, LARGE);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, add, nam_gpu_x(SMALL), small, 5);
    nam_run(flow, add, nam_gpu_x(LARGE), many.cells, 7);
    nam_run(flow, read_both, nam_gpu_x(LARGE), out.cells);
    nam_replay *replay = nam_flow_keep(flow);
    for (int round = 1; round <= 3; round++) {
        assert_ok(nam_replay_run(replay));
        check_both(out, round);
    }
    nam_replay_free(replay);

    flow = nam_flow_begin(test_device);
    nam_run(flow, read_both, nam_gpu_x(LARGE), large);
    assert_int_equal(nam_flow_end(flow), NAM_ERROR_OVERLAP);
    nam_vec_free(&few), nam_vec_free(&many), nam_vec_free(&out);
}

static int ping[SMALL], pong[SMALL], *current = ping, *next = pong;

NAM void step(const nam_space *s, int *out) { *out = current[(s->x + 1) % SMALL] + 1; }

static void pointers_leave_their_first_targets_and_return(void **state) {
    memset(current, 0, sizeof ping);
    nam_vec(int) a = nam_vec_wrap(test_device, int, ping, SMALL), b = nam_vec_wrap(test_device, int, pong, SMALL);
    nam_flow *flow = nam_flow_begin(test_device);
    for (int i = 0; i < STEPS; i++) {
        nam_run(flow, step, nam_gpu_x(SMALL), next);
        int *written = next;
        next = current, current = written;
    }
    assert_ok(nam_flow_end(flow));
    nam_vec_free(&a), nam_vec_free(&b);
    for (int i = 0; i < SMALL; i++) assert_int_equal(current[i], STEPS);
}

static int terms[SMALL] = {1, 20, 300, 4000}, *begin = terms, *end = terms + SMALL;

NAM void sum_others(const nam_space *s, const int *own, int *sum) {
    *sum = (int)(own - terms);
    for (const int *term = begin; term < end; term++) *sum += term != own ? *term : 0;
}

static void a_wrapped_global_has_one_address(void **state) {
    nam_vec(int) all = nam_vec_wrap(test_device, int, terms, SMALL), sums = nam_vec_new(test_device, int, SMALL);
    for (int moved = 0; moved < 4; moved++) {
        begin = terms + moved % 2, end = terms + SMALL - moved / 2;
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, sum_others, nam_gpu_x(SMALL), terms, sums.cells);
        assert_ok(nam_flow_end(flow));
        int got[SMALL], wanted[SMALL];
        assert_ok(nam_read(sums, got));
        assert_ok(nam_wait(test_device));
        for (int i = 0; i < SMALL; i++) sum_others(NULL, terms + i, wanted + i);
        assert_memory_equal(got, wanted, sizeof got);
    }
    nam_vec_free(&all), nam_vec_free(&sums);
}

static nam_status read_both_after(int *written, nam_vec(int) out) {
    nam_flow *flow = nam_flow_begin(test_device);
    if (written) nam_run(flow, add, nam_gpu_x(1), written, 1);
    nam_run(flow, read_both, nam_gpu_x(LARGE), out.cells);
    return nam_flow_end(flow);
}

static void a_stale_copy_is_refused(void **state) {
    nam_vec(int) first = nam_vec_wrap(test_device, int, large, 10),
                 last = nam_vec_wrap(test_device, int, large + 90, 10);
    nam_vec(int) out = nam_vec_new(test_device, int, LARGE);
    assert_ok(read_both_after(NULL, out));
    assert_int_equal(read_both_after(large, out), NAM_ERROR_OVERLAP);
    assert_non_null(strstr(test_errors.message, "`large`"));
    assert_int_equal(read_both_after(large + 90, out), NAM_ERROR_OVERLAP);

    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, read_both, nam_gpu_x(LARGE), out.cells);
    nam_replay *replay = nam_flow_keep(flow);
    flow = nam_flow_begin(test_device);
    nam_fill(flow, first.slice_mut, 9);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(read_both_after(NULL, out), NAM_ERROR_OVERLAP);
    assert_int_equal(nam_replay_run(replay), NAM_ERROR_OVERLAP);

    assert_ok(nam_wait(test_device));
    assert_ok(nam_replay_run(replay));
    int got;
    assert_ok(nam_read(nam_sub(out.slice, 0, 1), &got));
    assert_int_equal(got, small[0] * 1000 + 9);
    nam_replay_free(replay);
    nam_vec_free(&first), nam_vec_free(&last), nam_vec_free(&out);
}

static void a_replay_may_write_what_it_has_read(void **state) {
    memset(large, 0, sizeof large);
    nam_vec(int) part = nam_vec_wrap(test_device, int, large, 10), out = nam_vec_new(test_device, int, LARGE);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, read_both, nam_gpu_x(LARGE), out.cells);
    nam_run(flow, add, nam_gpu_x(1), large, 2);
    nam_replay *replay = nam_flow_keep(flow);
    for (int round = 0, got; round < 3; round++) {
        assert_ok(nam_replay_run(replay));
        assert_ok(nam_wait(test_device));
        assert_ok(nam_read(nam_sub(out.slice, 0, 1), &got));
        assert_int_equal(got, small[0] * 1000 + 2 * round);
    }
    nam_replay_free(replay);
    nam_vec_free(&part), nam_vec_free(&out);
}

NAM void read_one(const nam_space *s, int *out, int index) { *out = large[index]; }

static void an_update_keeps_the_copy_of_a_global_that_was_wrapped_since(void **state) {
    for (int i = 0; i < LARGE; i++) large[i] = i;
    nam_vec(int) out = nam_vec_new(test_device, int, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, read_one, nam_gpu_x(1), out.cells, 0);
    nam_step step = nam_flow_step(flow);
    nam_replay *replay = nam_flow_keep(flow);
    nam_vec(int) all = nam_vec_wrap(test_device, int, large, LARGE);
    assert_ok(nam_replay_update(replay, step, read_one, out.cells, 5));
    assert_ok(nam_replay_run(replay));
    int got;
    assert_ok(nam_read(out, &got));
    assert_int_equal(got, 5);
    flow = nam_flow_begin(test_device);
    nam_fill(flow, all.slice_mut, 1);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(nam_replay_run(replay), NAM_ERROR_OVERLAP);
    nam_replay_free(replay);
    nam_vec_free(&all), nam_vec_free(&out);
}

typedef struct {
    const void *tag;
} Tagged;

static const int AIR = 1;
static const char *const FAST = "fast";
static int dial, loose[SMALL], *loose_begin = loose, *loose_end = loose + SMALL;

NAM void is_known(const nam_space *s, int *out, Tagged it) {
    *out = it.tag == &AIR || it.tag == FAST || it.tag == &dial;
}
NAM void count_loose(const nam_space *s, int *out) { *out = (int)(loose_end - loose_begin); }

static nam_status ask(nam_vec(int) out, const void *tag) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, is_known, nam_gpu_x(1), out.cells, (Tagged){tag});
    return nam_flow_end(flow);
}

static void comparing_with_a_copy_is_refused(void **state) {
    nam_vec(int) out = nam_vec_new(test_device, int, 1);
    int local = 0, got = 1;
    assert_int_equal(ask(out, &AIR), NAM_ERROR_BAD_ARGUMENT);
    assert_non_null(strstr(test_errors.message, "`it.tag`"));
    assert_int_equal(ask(out, FAST), NAM_ERROR_BAD_ARGUMENT);
    assert_int_equal(ask(out, &dial), NAM_ERROR_BAD_ARGUMENT);
    assert_ok(ask(out, NULL));
    assert_ok(ask(out, &local));
    assert_ok(nam_read(out, &got));
    assert_int_equal(got, 0);

    for (int moved = 0; moved < 2; moved++) {
        loose_begin = loose, loose_end = loose + SMALL - moved;
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, count_loose, nam_gpu_x(1), out.cells);
        assert_int_equal(nam_flow_end(flow), moved ? NAM_ERROR_BAD_ARGUMENT : NAM_OK);
    }
    assert_ok(nam_read(out, &got));
    assert_int_equal(got, SMALL);
    nam_vec_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_name_sees_what_earlier_work_wrote),
                                       cmocka_unit_test(pointers_leave_their_first_targets_and_return),
                                       cmocka_unit_test(a_wrapped_global_has_one_address),
                                       cmocka_unit_test(a_stale_copy_is_refused),
                                       cmocka_unit_test(a_replay_may_write_what_it_has_read),
                                       cmocka_unit_test(an_update_keeps_the_copy_of_a_global_that_was_wrapped_since),
                                       cmocka_unit_test(comparing_with_a_copy_is_refused)};
    int failures = RUN_DEVICE_TESTS(tests);
    setenv("NAM_DISABLE", "unified-memory", true);
    return failures + RUN_DEVICE_TESTS(tests);
}
