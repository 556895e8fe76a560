/* Under a watchdog, work that may be long is cut into several submissions, and gives the same results. A nam with a
 * loop is of unknown speed on a new device, which is what makes these cuts certain. */
#include "common.h"
#include "spy.h"

#include <assert.h>

/* More than twice the least piece of any GPU, and no multiple of a tile. */
enum { WIDTH = 1031, HEIGHT = 601, CELLS = WIDTH * HEIGHT, TILE = 64 };

static uint32_t stir(uint32_t value, uint32_t rounds) {
    for (uint32_t i = 0; i < rounds; i++) value = value * 5 + (value >> 7);
    return value;
}

NAM void churn(const nam_space *s, uint32_t *cell, uint32_t rounds) { *cell += stir((uint32_t)nam_index(s), rounds); }
NAM void step(const nam_space *s, uint32_t *cell) { *cell += 1; }

NAM void churn_on_the_stack(const nam_space *s, uint32_t *cell, uint32_t rounds) {
    volatile uint32_t room[rounds];
    room[s->x % rounds] = stir((uint32_t)nam_index(s), rounds);
    *cell += room[s->x % rounds];
}

NAM void churn_together(const nam_space *s, uint32_t *cell, uint32_t rounds) {
    uint32_t own = stir((uint32_t)s->x, rounds);
    *cell = nam_tile_inclusive_scan(s, NAM_SUM, own);
}

NAM void fail_in_the_last_cell(const nam_space *s, uint32_t *cell, uint32_t rounds) {
    assert(s->x + 1 < s->size_x);
    *cell = stir(*cell, rounds);
}

static nam_vec(uint32_t) v;
static uint32_t got[CELLS];
static bool is_spied; /* the cpu device makes no calls of Vulkan, so there only the results count */

static int open_watched(void **state) {
    *state = test_device = open_lesser("long-runs,fusion-thresholds", (nam_options){.stack_bytes = 64});
    v = nam_vec_new(test_device, uint32_t, CELLS);
    nam_status status = nam_wait(test_device);
    is_spied = spy.vulkan_objects;
    spy.submits = spy.dispatches = 0;
    return (int)status;
}

static void assert_was_cut(void) { assert_true(!is_spied || (spy.submits >= 3 && spy.dispatches >= 3)); }

static void assert_churned(uint32_t times, uint32_t rounds, uint32_t steps) {
    assert_ok(nam_read(v, got));
    for (uint32_t i = 0; i < CELLS; i++) assert_int_equal(got[i], times * stir(i, rounds) + steps);
}

static void a_row_is_cut(void **state) {
    assert_ok(RUN_FLOW(test_device, nam_run(flow, churn, nam_gpu_x(CELLS), v.cells, 3)));
    assert_was_cut();
    assert_churned(1, 3, 0);
}

static void a_box_is_cut(void **state) {
    nam_vec_resize(&v, 101 * 67 * 89);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, churn, nam_tiled(nam_gpu_xyz(101, 67, 89), 8, 4, 2), v.cells, 3)));
    assert_was_cut();
    assert_ok(nam_read(v, got));
    for (uint32_t i = 0; i < v.len; i++) assert_int_equal(got[i], stir(i, 3));
}

static void parts_are_cut(void **state) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, churn, nam_part(nam_gpu_xy(WIDTH, HEIGHT), 40, HEIGHT), v.cells + 40 * WIDTH, 3);
    nam_run(flow, churn, nam_part(nam_gpu_xy(WIDTH, HEIGHT), 0, 40), v.cells, 3);
    assert_ok(nam_flow_end(flow));
    assert_was_cut();
    assert_churned(1, 3, 0);
}

static void stacks_are_cut(void **state) {
    assert_ok(RUN_FLOW(test_device, nam_run(flow, churn_on_the_stack, nam_gpu_xy(WIDTH, HEIGHT), v.cells, 3)));
    assert_was_cut();
    assert_churned(1, 3, 0);
}

static void collectives_are_cut_between_tiles(void **state) {
    assert_ok(RUN_FLOW(test_device, nam_run(flow, churn_together, nam_tiled(nam_gpu_x(CELLS), TILE), v.cells, 3)));
    assert_was_cut();
    assert_ok(nam_read(v, got));
    for (uint32_t i = 0; i < CELLS; i++) assert_int_equal(got[i], (i % TILE ? got[i - 1] : 0) + stir(i, 3));
}

static void a_fault_in_the_last_piece_is_reported(void **state) {
    assert_ok(RUN_FLOW(test_device, nam_run(flow, fail_in_the_last_cell, nam_gpu_x(CELLS), v.cells, 3)));
    assert_was_cut();
    assert_int_equal(nam_wait(test_device), NAM_ERROR_ABORTED);
}

static void record_chain(nam_flow *flow) {
    nam_run(flow, step, nam_gpu_x(CELLS), v.cells);
    nam_run(flow, step, nam_gpu_x(CELLS), v.cells);
    nam_run(flow, churn, nam_gpu_x(CELLS), v.cells, 3);
    nam_run(flow, step, nam_gpu_x(CELLS), v.cells);
}

static void a_chain_that_could_be_fused_is_cut(void **state) {
    assert_ok(RUN_FLOW(test_device, record_chain(flow)));
    assert_was_cut();
    for (int i = 0; i < 3; i++) assert_ok(RUN_FLOW(test_device, record_chain(flow)));
    assert_churned(4, 3, 12);
}

static void a_replay_is_cut_and_takes_updates(void **state) {
    nam_flow *recording = nam_flow_begin(test_device);
    nam_run(recording, churn, nam_gpu_x(CELLS), v.cells, 3);
    nam_step churning = nam_flow_step(recording);
    nam_replay *replay = nam_flow_keep(recording);
    for (uint32_t rounds = 1; rounds < 5; rounds++) {
        assert_ok(nam_replay_update(replay, churning, churn, v.cells, rounds));
        assert_ok(nam_replay_run(replay));
        if (rounds == 1) assert_was_cut();
        assert_churned(1, rounds, 0);
        assert_ok(RUN_FLOW(test_device, nam_fill(flow, v, 0)));
    }
}

static void a_flow_of_unknown_dispatches_is_cut(void **state) {
    /* The spy holds what follows the last submission, which must therefore be this device's. */
    assert_ok(RUN_FLOW(test_device, nam_fill(flow, v, 0)));
    spy.submits = 0;
    if (is_spied) spy_hold();
    nam_flow *flow = nam_flow_begin(test_device);
    for (int i = 0; i < 5; i++) nam_run(flow, churn, nam_gpu_x(100), v.cells, 3);
    nam_status status = nam_flow_end(flow);
    spy_release();
    assert_true(!status && (!is_spied || spy.submits >= 5));
    assert_int_equal(element(v, 99), 5 * stir(99, 3));
}

/* A busy machine only makes it take more tries. */
static void a_nam_that_proves_quick_is_no_longer_cut(void **state) {
    if (!is_spied) skip();
    assert_ok(RUN_FLOW(test_device, nam_run(flow, step, nam_gpu_x(CELLS), v.cells)));
    assert_int_equal(spy.dispatches, 1); /* it has no loop */
    uint32_t runs = 0;
    do {
        spy.dispatches = 0;
        assert_ok(RUN_FLOW(test_device, nam_run(flow, churn, nam_gpu_x(CELLS), v.cells, 1)));
        assert_ok(nam_wait(test_device));
    } while (++runs < 200 && spy.dispatches > 1);
    assert_true(runs > 1 && spy.dispatches == 1);
    assert_churned(runs, 1, 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_watched, close_test_device)

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_row_is_cut),
                                       TEST(a_box_is_cut),
                                       TEST(parts_are_cut),
                                       TEST(stacks_are_cut),
                                       TEST(collectives_are_cut_between_tiles),
                                       TEST(a_fault_in_the_last_piece_is_reported),
                                       TEST(a_chain_that_could_be_fused_is_cut),
                                       TEST(a_replay_is_cut_and_takes_updates),
                                       TEST(a_flow_of_unknown_dispatches_is_cut),
                                       TEST(a_nam_that_proves_quick_is_no_longer_cut)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
