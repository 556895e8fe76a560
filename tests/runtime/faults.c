/* Every host allocation, thread and Vulkan call fails in turn: once, for good, and as the loss of the device. */
#include "sweep.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

enum { LARGE = 300000 };

NAM void triple(const nam_space *s, uint32_t *cell) { *cell *= 3; }

/* The same, by way of constant data, the stack, the status block and the probe. */
NAM void triple_the_hard_way(const nam_space *s, uint32_t *cell) {
    static const char *const words[] = {"3", "three"};
    assert(*cell < 1000);
    volatile uint32_t room[s->size_x];
    room[s->x] = (uint32_t)(words[*cell / 500][0] - '0');
    *cell = (uint32_t)fmaf((float)*cell, (float)room[s->x], 0.25f);
}

NAM void print_nothing(const nam_space *s, const uint32_t *cell) { printf("%.0s", *cell ? "a" : "b"); }

static bool clone(world *w) { return (w->b = nam_vec_clone(w->a)).ptr; }

static bool run(world *w) {
    nam_flow *flow = nam_flow_begin(w->device);
    w->marks[0] = nam_flow_mark(flow);
    nam_run(flow, w->nam, nam_gpu_x(LEN), w->b.cells);
    nam_copy(flow, w->a, w->b);
    w->marks[1] = nam_flow_mark(flow);
    if (!flow || nam_flow_end(flow)) return false;
    for (int i = 0; i < LEN; i++) w->model[i] *= 3;
    return true;
}

/* A replay with scratch and an update, whose two dispatches are fused. */
static bool run_kept(world *w) {
    nam_flow *flow = nam_flow_begin(w->device);
    if (!flow) return false;
    nam_vec(uint32_t) scratch = nam_flow_scratch(flow, uint32_t, 1);
    nam_fill(flow, scratch, 0);
    nam_run(flow, triple, nam_gpu_x(1), scratch.cells);
    nam_run(flow, triple, nam_gpu_x(1), scratch.cells);
    nam_step tripling = nam_flow_step(flow);
    nam_replay *replay = nam_flow_keep(flow);
    bool done = replay && !nam_replay_run(replay) && !nam_replay_update(replay, tripling, triple, scratch.cells);
    nam_replay_free(replay);
    return done;
}

static bool measure(world *w) { return !isnan(nam_elapsed(w->marks[0], w->marks[1])); }
static bool grow(world *w) { return !nam_vec_resize(&w->a, LONGER); }

/* Long enough to be submitted in parts. */
static bool fill_often(world *w) {
    nam_flow *flow = nam_flow_begin(w->device);
    for (uint32_t i = 0; i < 40; i++) nam_fill(flow, w->b, i);
    return flow && !nam_flow_end(flow);
}

/* Behind a flow that has nothing to do with it, a read takes the copy queue. */
static bool check_by_transfer_queue(world *w) {
    if (nam_wait(w->device)) return false;
    w->holds_work = true;
    spy_hold();
    bool done = fill_often(w) && check(w);
    spy_release();
    return done;
}

/* Large enough for the pool of the cpu device, the threads that copy, and several chunks of staging memory. */
static bool make_large(world *w) {
    static uint32_t ones[LARGE];
    for (int i = 0; i < LARGE; i++) ones[i] = 1;
    return (w->b = nam_vec_from(w->device, uint32_t, ones, LARGE)).ptr;
}

/* The small fill comes first, and must not have run if the flow fails. */
static bool add_up(world *w) {
    nam_flow *flow = nam_flow_begin(w->device);
    nam_fill(flow, w->a, 7);
    nam_reduce(flow, nam_sub(w->a.slice_mut, 0, 1), NAM_SUM, w->b);
    if (!flow || nam_flow_end(flow)) return false;
    for (int i = 0; i < LEN; i++) w->model[i] = i ? 7 : LARGE;
    return true;
}

static bool append(world *w) {
    if (nam_vec_append(&w->a, w->model, LEN)) return false;
    memcpy(w->model + LEN, w->model, LEN * sizeof *w->model);
    return true;
}

static bool read_large(world *w) {
    static uint32_t got[LARGE];
    got[LARGE - 1] = 0;
    if (nam_read(w->b, got)) return false;
    assert_int_equal(got[LARGE - 1], 1);
    return true;
}

static bool run_printing(world *w) {
    nam_flow *flow = nam_flow_begin(w->device);
    nam_run(flow, print_nothing, nam_gpu_x(1), w->a.cells);
    return flow && !nam_flow_end(flow);
}

NAM void triple_on_the_heap(const nam_space *s, const uint32_t *in, uint32_t *out) {
    uint32_t *block = malloc(sizeof *block);
    *block = *in * 3;
    *out = *block;
    free(block);
}

static uint32_t own[2][LEN];

static bool wrap(world *w) {
    for (uint32_t i = 0; i < LEN; i++) own[0][i] = i, own[1][i] = 0;
    return (w->b = nam_vec_wrap(w->device, uint32_t, own[0], 2 * LEN)).ptr;
}

static bool run_on_wrapped(world *w) {
    nam_flow *flow = nam_flow_begin(w->device);
    nam_run(flow, triple_on_the_heap, nam_gpu_x(LEN), own[0], own[1]);
    return flow && !nam_flow_end(flow);
}

/* A vector that cannot be written back stays wrapped. */
static bool unwrap(world *w) {
    nam_vec_free(&w->b);
    for (uint32_t i = 0; i < LEN && !w->b.ptr; i++) assert_int_equal(own[1][i], 3 * i);
    return !w->b.ptr;
}

static void with_wrapped_memory_and_a_heap(void **state) {
    sweep((world){STAGED_MEMORY, {open_device, wrap, run_on_wrapped, unwrap}, .safe_steps = 1}, FAIL_ONCE);
    sweep((world){"", {open_device, wrap, run_on_wrapped, wait_for_all, unwrap}, .safe_steps = 1}, FAIL_ONCE);
}

static world everyday(const char *disable, void (*nam)(const nam_space *s, uint32_t *cell)) {
    return (world){
        disable,
        {open_device, make, clone, run, measure, run_kept, grow, check, check_by_transfer_queue, wait_for_all},
        .nam = nam};
}

static void one_call_fails(void **state) { sweep(everyday(STAGED_MEMORY, triple), FAIL_ONCE); }
static void all_calls_fail_from_one_on(void **state) {
    sweep(everyday(STAGED_MEMORY, triple_the_hard_way), FAIL_FOR_GOOD);
}
static void the_device_is_lost(void **state) { sweep(everyday("", triple), LOSE_DEVICE); }

static void in_an_algorithm_on_large_data(void **state) {
    sweep((world){STAGED_MEMORY, {open_device, make, make_large, add_up, append, check, read_large}, .safe_steps = 2},
          FAIL_ONCE);
}

static void while_profiling_and_printing(void **state) {
    setenv("NAM_PROFILE", "1", true);
    sweep((world){"", {open_device, make, clone, run, run_printing, check, wait_for_all}, .nam = triple}, FAIL_ONCE);
    unsetenv("NAM_PROFILE");
}

/* Must come first: the devices are listed once. */
static void starting_says_what_is_missing(void **state) {
    if (on_cpu()) skip();
    setenv("NAM_DEVICE", "vulkan", false);
    world w = {.disable = ""};
    spy_allow_leaks(true); /* Mesa leaks each time that it is loaded */
    spy.hide_loader = true;
    assert_true(!open_device(&w) && test_errors.code == NAM_ERROR_NO_DEVICE &&
                strstr(test_errors.message, "libvulkan1"));
    assert_int_equal(nam_device_count(), 1); /* the cpu device */
    spy.hide_loader = false;
    spy.hide_int64 = true;
    assert_true(!open_device(&w) && test_errors.code == NAM_ERROR_NO_DEVICE &&
                strstr(test_errors.message, "lacks shaderInt64"));
    spy.hide_int64 = false;
    for (long n = 1; !w.device; n++) {
        spy.fail_in = n;
        assert_true(open_device(&w) || test_errors.code == NAM_ERROR_OUT_OF_MEMORY);
    }
    spy.fail_in = 0;
    spy_allow_leaks(false);
    nam_close(w.device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starting_says_what_is_missing), cmocka_unit_test(one_call_fails),
        cmocka_unit_test(all_calls_fail_from_one_on),    cmocka_unit_test(the_device_is_lost),
        cmocka_unit_test(in_an_algorithm_on_large_data), cmocka_unit_test(while_profiling_and_printing),
        cmocka_unit_test(with_wrapped_memory_and_a_heap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
