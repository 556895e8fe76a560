/* The spy poses as other vendors' GPUs. Devices are listed once, so each pose has a process of its own. */
#include "common.h"
#include "spy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

NAM void step(const nam_space *s, uint32_t *cell) { *cell += 1; }
NAM void vote(const nam_space *s, uint32_t *cell) { *cell = (uint32_t)__builtin_popcountll(nam_ballot(s, true)); }

static nam_vec(uint32_t) v;
static nam_mark mark;

static void open_and_step(const char *disable, double timeout_seconds) {
    test_device = open_lesser(disable, (nam_options){.device = "vulkan", .timeout_seconds = timeout_seconds});
    v = nam_vec_new(test_device, uint32_t, 1024);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, step, nam_gpu_x(v.len), v.cells)));
    assert_int_equal(element(v, 1023), 1);
}

static int recover(void **state) {
    spy.reset = SPY_NO_RESET;
    spy_release();
    return close_test_device(state);
}

static nam_status wait_for_all(void) { return nam_wait(test_device); }
static nam_status read_one(void) { return nam_read(nam_sub(v.slice, 0, 1), &(uint32_t){0}); }
static nam_status measure(void) { return isnan(nam_elapsed(mark, mark)) ? nam_last_error()->code : NAM_OK; }

/* The next flow finds the work complete, without a wait. */
static nam_status launch_and_read(void) { return RUN_FLOW(test_device, nam_fill(flow, v, 0)) ?: read_one(); }

static void check_reset_is_noticed(spy_reset reset) {
    static nam_status (*const askers[])(void) = {wait_for_all, read_one, measure, launch_and_read};
    for (size_t i = 0; i < COUNT_OF(askers); i++) {
        open_and_step("", 0);
        assert_ok(RUN_FLOW(test_device, nam_run(flow, step, nam_gpu_x(v.len), v.cells); mark = nam_flow_mark(flow)));
        usleep(110000); /* no watchdog is quicker */
        spy.reset = reset;
        assert_int_equal(askers[i](), NAM_ERROR_DEVICE_LOST);
        spy.reset = SPY_NO_RESET;
        assert_int_equal(read_one(), NAM_ERROR_DEVICE_LOST);
        recover(&(void *){0});
    }
}

static void a_reset_that_only_a_wait_reveals(void **state) { check_reset_is_noticed(SPY_RESET_SEEN_BY_WAITS); }
static void a_reset_that_only_a_submission_reveals(void **state) { check_reset_is_noticed(SPY_RESET_SEEN_BY_SUBMITS); }

static void a_reset_ends_a_wait_for_work_that_never_will(void **state) {
    open_and_step("", 60);
    spy_hold();
    assert_ok(RUN_FLOW(test_device, nam_run(flow, step, nam_gpu_x(v.len), v.cells)));
    spy.reset = SPY_RESET_SEEN_BY_SUBMITS;
    assert_fails(NAM_ERROR_DEVICE_LOST, "`step`", nam_wait(test_device));
}

static void slow_work_is_no_reset(void **state) {
    open_and_step("", 0.25);
    spy_hold();
    assert_ok(RUN_FLOW(test_device, nam_run(flow, step, nam_gpu_x(v.len), v.cells)));
    assert_int_equal(nam_wait(test_device), NAM_ERROR_TIMEOUT);
    spy_release();
    assert_int_equal(element(v, 0), 2);
}

static void the_family_that_cannot_draw_is_preferred(void **state) {
    open_and_step("", 0);
    assert_false(spy.main_family_draws);
    nam_close(test_device);
    open_and_step("compute-queue", 0);
    assert_true(spy.main_family_draws);
}

static void only_nams_that_use_subgroups_are_pinned(void **state) {
    open_and_step("", 0);
    size_t width = nam_info(test_device)->subgroup_size;
    assert_int_equal(spy.pinned_size, 0);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, vote, nam_tiled(nam_gpu_x(v.len), 128), v.cells)));
    assert_int_equal(spy.pinned_size, width);
    assert_int_equal(element(v, 1023), width);
}

/* The real subgroups have another size, so the nam is compiled but never run. */
static void wide_subgroups_are_narrowed(void **state) {
    open_and_step("", 0);
    const nam_device_info *info = nam_info(test_device);
    size_t width = spy.pose.is_anv ? 16 : 64;
    assert_true(info->subgroup_size == width && info->max_tile_cells >= 1024);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, vote, nam_tiled(nam_gpu_x(v.len), info->max_tile_cells), v.cells);
    assert_non_null(nam_flow_keep(flow));
    assert_int_equal(spy.pinned_size, width);
}

#define TEST(name) cmocka_unit_test_teardown(name, recover)

static int as_amd(void) {
    spy.pose = (spy_pose){.is_radv = true, .has_compute_family = true, .varies_subgroups = true};
    const struct CMUnitTest tests[] = {TEST(a_reset_that_only_a_wait_reveals),
                                       TEST(a_reset_that_only_a_submission_reveals),
                                       TEST(a_reset_ends_a_wait_for_work_that_never_will),
                                       TEST(slow_work_is_no_reset),
                                       TEST(the_family_that_cannot_draw_is_preferred),
                                       TEST(only_nams_that_use_subgroups_are_pinned)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A process lists its devices once, so each further pose takes a child. */
static bool narrows_subgroups(spy_pose pose) {
    int status;
    pid_t child = fork();
    if (child) return waitpid(child, &status, 0) == child && !status;
    spy.pose = pose;
    const struct CMUnitTest tests[] = {TEST(wide_subgroups_are_narrowed)};
    exit(cmocka_run_group_tests(tests, NULL, NULL));
}

int main(void) {
    spy_pose adreno = {.varies_subgroups = true, .subgroup_size = 128, .max_tile_cells = 2048};
    spy_pose intel = {.is_anv = true, .varies_subgroups = true, .subgroup_size = 32};
    bool narrows = narrows_subgroups(adreno) && narrows_subgroups(intel);
    return as_amd() || !narrows;
}
