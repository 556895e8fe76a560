/* Replays give what recording the same flow again would, and refuse what has changed under them. */
#include "runtime/common.h"

#include <assert.h>

enum { LEN = 100 };

static NAM void mix(const nam_space *s, uint32_t *cell, uint32_t value) { *cell = *cell * 31 + value; }

static NAM void rotate(const nam_space *s, nam_slice(uint32_t) from, uint32_t *to) {
    *to = from.ptr[(s->x + 1) % from.len];
}

static NAM void limit(const nam_space *s, uint32_t *cell, uint32_t most) {
    ++*cell;
    assert(*cell <= most);
}

static NAM void on_the_stack(const nam_space *s, uint32_t *cell) {
    volatile uint32_t room[2000];
    room[*cell % 2000] = *cell + 1;
    *cell = room[*cell % 2000];
}

static nam_vec(uint32_t) zeros(size_t len) { return nam_vec_new(test_device, uint32_t, len); }

#define KEEP(...)                                     \
    __extension__({                                   \
        nam_flow *flow = nam_flow_begin(test_device); \
        __VA_ARGS__;                                  \
        nam_flow_keep(flow);                          \
    })

static void runs_in_flight_keep_their_arguments(void **state) {
    uint32_t model[LEN], turned[LEN], got[LEN], values[2] = {7, 9};
    for (uint32_t i = 0; i < LEN; i++) model[i] = i;
    nam_vec(uint32_t) a = nam_vec_from(test_device, uint32_t, model, LEN), b = zeros(LEN);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_step steps[2];
    for (int i = 0; i < 2; i++) {
        nam_run(flow, mix, nam_gpu_x(LEN), a.cells, values[i]);
        steps[i] = nam_flow_step(flow);
    }
    nam_run(flow, rotate, nam_gpu_x(LEN), a.slice, b.cells);
    nam_copy(flow, a, b);
    nam_fill(flow, b, 5);
    nam_replay *replay = nam_flow_keep(flow);
    assert_int_equal(element(a, 3), 3);

    rng r = {1};
    for (int run = 0; run < 200; run++) {
        for (int i = 0; i < 2; i++)
            if (!rng_below(&r, 3))
                assert_ok(nam_replay_update(replay, steps[i], mix, a.cells, values[i] = (uint32_t)rng_next(&r)));
        assert_ok(nam_replay_run(replay));
        for (int i = 0; i < LEN; i++) turned[i] = (model[(i + 1) % LEN] * 31 + values[0]) * 31 + values[1];
        memcpy(model, turned, sizeof model);
    }
    nam_replay_free(replay);
    assert_ok(nam_read(a, got));
    assert_memory_equal(got, model, sizeof got);
    assert_int_equal(element(b, LEN - 1), 5);
}

static void the_host_and_other_flows_work_between_runs(void **state) {
    nam_vec(uint32_t) v = zeros(1);
    nam_replay *replay = KEEP(nam_run(flow, mix, nam_gpu_x(1), v.cells, 1));
    assert_ok(nam_write(v, (uint32_t[]){2}));
    assert_ok(nam_replay_run(replay));
    assert_ok(RUN_FLOW(test_device, nam_run(flow, mix, nam_gpu_x(1), v.cells, 4)));
    assert_ok(nam_replay_run(replay));
    assert_int_equal(element(v, 0), ((2 * 31 + 1) * 31 + 4) * 31 + 1);
    /* nam_close frees this one. */
}

static void a_freed_or_resized_vector_is_an_error(void **state) {
    for (int way = 0; way < 3; way++) {
        nam_vec(uint32_t) v = zeros(LEN);
        nam_replay *replay = KEEP(nam_run(flow, mix, nam_gpu_x(LEN), v.cells, 1));
        assert_ok(nam_replay_run(replay));
        if (way)
            assert_ok(nam_vec_resize(&v, way == 1 ? 1 : 100 * LEN));
        else
            nam_vec_free(&v);
        assert_fails(1011, "freed or resized", nam_replay_run(replay));
        if (way) assert_int_equal(element(v, 0), 1);
        nam_replay_free(replay);
    }
}

static void bad_updates_change_nothing(void **state) {
    nam_vec(uint32_t) v = zeros(2), other = zeros(1);
    nam_step step, empty;
    nam_replay *replay = KEEP(nam_run(flow, mix, nam_gpu_x(1), v.cells, 6); step = nam_flow_step(flow);
                              nam_run(flow, mix, nam_gpu_x(0), v.cells, 1); empty = nam_flow_step(flow));
    nam_replay *idle = KEEP((void)0);
    assert_fails(1011, "`cell`", nam_replay_update(replay, step, mix, other.cells, 1));
    assert_fails(1011, "`cell`", nam_replay_update(replay, step, mix, v.cells + 1, 1));
    assert_fails(1011, "not `limit`", nam_replay_update(replay, step, limit, v.cells, 1));
    assert_fails(1011, "not of this replay", nam_replay_update(idle, step, mix, v.cells, 1));
    assert_fails(1008, "elements", nam_replay_update(replay, step, mix, v.cells + 2, 1));
    assert_ok(nam_replay_update(replay, empty, mix, v.cells, 2));
    assert_ok(nam_replay_run(idle));
    assert_ok(nam_replay_run(replay));
    assert_int_equal(element(v, 0), 6);
    nam_replay_free(idle);
    nam_replay_free(replay);
}

static void a_failed_flow_gives_no_replay(void **state) {
    nam_vec(uint32_t) v = zeros(1);
    nam_replay *replay;
    assert_reports(1008, "elements", replay = KEEP(nam_run(flow, mix, nam_gpu_x(2), v.cells, 1)));
    assert_null(replay);
    assert_fails(1011, "NULL", nam_replay_run(replay));
    assert_fails(1011, "NULL", nam_replay_update(replay, nam_flow_step(NULL), mix, v.cells, 1));
    nam_replay_free(replay);
    assert_ok(nam_write(v, (uint32_t[]){2}));
}

static void each_run_has_its_own_faults_and_marks(void **state) {
    nam_vec(uint32_t) v = zeros(1);
    nam_mark from, to;
    nam_step step;
    nam_replay *replay = KEEP(from = nam_flow_mark(flow); nam_run(flow, limit, nam_gpu_x(1), v.cells, 1);
                              step = nam_flow_step(flow); to = nam_flow_mark(flow));
    for (int run = 0; run < 3; run++) {
        if (run == 2) assert_ok(nam_replay_update(replay, step, limit, v.cells, 10));
        assert_ok(nam_replay_run(replay));
        assert_int_equal(nam_wait(test_device), run == 1 ? NAM_ERROR_ABORTED : NAM_OK);
    }
    nam_replay_free(replay);
    assert_true(nam_elapsed(from, to) >= 0);
}

static void a_replay_outlasts_the_workspace(void **state) {
    nam_vec(uint32_t) v = zeros(LEN), many = zeros(40 * LEN);
    nam_replay *replay = KEEP(nam_run(flow, on_the_stack, nam_gpu_x(LEN), v.cells));
    assert_ok(nam_replay_run(replay));
    assert_ok(RUN_FLOW(test_device, nam_run(flow, on_the_stack, nam_gpu_x(many.len), many.cells)));
    assert_ok(nam_wait(test_device));
    nam_vec(uint32_t) successor = zeros(LEN * 2000);
    assert_ok(nam_replay_run(replay));
    assert_int_equal(element(v, LEN - 1), 2);
    uint32_t *got = malloc(successor.len * sizeof *got);
    assert_ok(nam_read(successor, got));
    for (size_t i = 0; i < successor.len; i++) assert_int_equal(got[i], 0);
    free(got);
    nam_replay_free(replay);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_outlasts_the_workspace),
        cmocka_unit_test(runs_in_flight_keep_their_arguments),
        cmocka_unit_test(the_host_and_other_flows_work_between_runs),
        cmocka_unit_test(a_freed_or_resized_vector_is_an_error),
        cmocka_unit_test(bad_updates_change_nothing),
        cmocka_unit_test(a_failed_flow_gives_no_replay),
        cmocka_unit_test(each_run_has_its_own_faults_and_marks),
    };
    return RUN_DEVICE_TESTS(tests) + cmocka_run_group_tests(tests, open_staged_device, close_test_device);
}
