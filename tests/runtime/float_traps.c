/* The caller's floating-point environment reaches neither Nam nor a driver, and each call leaves it as it was. */
#define _GNU_SOURCE
#include "common.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { CELLS = 50001 };

/* It raises every exception. */
NAM void misbehave(const nam_space *s, float *cell, float zero) {
    float huge = *cell * 1e30f * 1e30f, tiny = *cell * 1e-30f * 1e-30f;
    *cell = isnan(zero / zero) && isinf(*cell / zero) && isinf(huge) && tiny == 0 ? *cell + 0x1p-30f : -1;
}

NAM void print_nothing(const nam_space *s, const float *cell) {
    if (*cell < 0) printf("%f\n", *cell);
}

static int traps, rounding, flags;

static void check_environment(int line) {
    if (fegetexcept() != traps || fegetround() != rounding || fetestexcept(FE_ALL_EXCEPT) != flags)
        fail_msg("line %d left traps %#x, rounding %#x and flags %#x", line, fegetexcept(), fegetround(),
                 fetestexcept(FE_ALL_EXCEPT));
}

#define CALM(...) \
    __VA_ARGS__;  \
    check_environment(__LINE__)

static void use_vectors(nam_device *device) {
    static float host[1 << 20];
    CALM(nam_vec(float) v = nam_vec_from(device, float, host, COUNT_OF(host)));
    CALM(nam_vec(float) copy = nam_vec_clone(v));
    CALM(assert_ok(nam_write(v, host)));
    CALM(assert_ok(nam_read(copy, host)));
    CALM(assert_ok(nam_vec_append(&v, host, 3)));
    CALM(assert_ok(nam_vec_resize(&v, 7)));
    CALM(assert_non_null(nam_address(v.ptr)));
    CALM(nam_vec_free(&v));
    CALM(assert_int_equal(nam_read(v, host), NAM_ERROR_BAD_ARGUMENT));
}

static void use_flows(nam_device *device, nam_vec(float) v) {
    CALM(nam_flow *flow = nam_flow_begin(device));
    CALM(nam_mark from = nam_flow_mark(flow));
    CALM(nam_fill(flow, v, 1.0f));
    CALM(nam_run(flow, misbehave, nam_gpu_x(CELLS), v.cells, 0.0f));
    CALM(nam_run(flow, misbehave, nam_gpu_x(3), v.cells, 0.0f));
    CALM(nam_run(flow, print_nothing, nam_gpu_x(3), v.cells));
    CALM(nam_copy(flow, nam_flow_scratch(flow, float, CELLS), v));
    CALM(nam_reduce(flow, nam_sub(v.slice_mut, 0, 1), NAM_MAX, nam_sub(v.slice, 1, CELLS)));
    CALM(nam_mark to = nam_flow_mark(flow));
    CALM(assert_ok(nam_flow_end(flow)));
    CALM(assert_false(signbit(nam_elapsed(from, to))));
    CALM(assert_ok(nam_wait(device)));
    CALM(nam_flow_cancel(nam_flow_begin(device)));
}

static void use_replays(nam_device *device, nam_vec(float) v) {
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, misbehave, nam_gpu_x(CELLS), v.cells, 1.0f);
    nam_step step = nam_flow_step(flow);
    CALM(nam_replay *replay = nam_flow_keep(flow));
    CALM(assert_ok(nam_replay_update(replay, step, misbehave, v.cells, 0.0f)));
    CALM(assert_ok(nam_replay_run(replay)));
    CALM(nam_replay_free(replay));
}

static void use_everything(const char *disable) {
    static float got[CELLS];
    traps = fegetexcept(), rounding = fegetround(), flags = fetestexcept(FE_ALL_EXCEPT);
    CALM(nam_device *device = open_lesser(disable, (nam_options){.timeout_seconds = 200.1}));
    CALM(nam_vec(float) v = nam_vec_new(device, float, CELLS));
    use_vectors(device);
    use_flows(device, v);
    use_replays(device, v);
    CALM(assert_ok(nam_read(v, got)));
    CALM(nam_close(device));
    fesetenv(FE_DFL_ENV); /* cmocka computes too */
    for (size_t i = 0; i < CELLS; i++) assert_memory_equal(&got[i], &(float){1}, sizeof *got);
}

/* Must come first, so that the driver starts its threads now. */
static void no_trap_fires(void **state) {
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    feenableexcept(FE_ALL_EXCEPT);
    use_everything(STAGED_MEMORY ",long-runs");
}

static void no_flag_is_raised(void **state) {
    feclearexcept(FE_ALL_EXCEPT);
    use_everything("disk-cache");
}

static void no_flag_is_cleared(void **state) {
    feraiseexcept(FE_ALL_EXCEPT);
    use_everything("disk-cache");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_trap_fires), cmocka_unit_test(no_flag_is_raised),
                                       cmocka_unit_test(no_flag_is_cleared)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
