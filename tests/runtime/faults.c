/* Every host allocation and every Vulkan call fails in turn: once, for good, and as the loss of the device. */
#include "common.h"
#include "spy.h"

#include <assert.h>
#include <math.h>

enum { LEN = 100, LONGER = 300 };

NAM void triple(const nam_space *s, uint32_t *cell) { *cell *= 3; }

/* The same, by way of constant data, the stack, the status block and the probe. */
NAM void triple_the_hard_way(const nam_space *s, uint32_t *cell) {
    static const char *const words[] = {"3", "three"};
    assert(*cell < 1000);
    volatile uint32_t room[s->size_x];
    room[s->x] = (uint32_t)(words[*cell / 500][0] - '0');
    *cell = (uint32_t)fmaf((float)*cell, (float)room[s->x], 0.25f);
}

typedef struct {
    const char *disable;
    void (*nam)(const nam_space *s, uint32_t *cell);
    nam_device *device;
    nam_vec(uint32_t) a, b;
    nam_mark marks[2];
    uint32_t model[LONGER]; /* of a */
} world;

/* A step that fails leaves the world so that it can be tried again. */
typedef bool step(world *w);

static bool open_device(world *w) {
    return (w->device = open_lesser(w->disable, (nam_options){.stack_bytes = 1024, .timeout_seconds = 0.003}));
}

static bool make(world *w) {
    for (uint32_t i = 0; i < LEN; i++) w->model[i] = i;
    return (w->a = nam_vec_from(w->device, uint32_t, w->model, LEN)).ptr;
}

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

/* A replay with scratch and an update. */
static bool run_kept(world *w) {
    nam_flow *flow = nam_flow_begin(w->device);
    if (!flow) return false;
    nam_vec(uint32_t) scratch = nam_flow_scratch(flow, uint32_t, 1);
    nam_fill(flow, scratch, 0);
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

static bool check(world *w) {
    uint32_t got[LONGER];
    if (nam_read(w->a, got)) return false;
    assert_memory_equal(got, w->model, w->a.len * sizeof *got);
    return true;
}

/* Behind a flow that has nothing to do with it, a read takes the copy queue. */
static bool check_aside(world *w) {
    if (nam_wait(w->device)) return false;
    spy_hold();
    bool done = fill_often(w) && check(w);
    spy_release();
    return done;
}

static bool wait_for_all(world *w) { return !nam_wait(w->device); }

static void assert_lost(world *w) {
    unsigned reported = test_errors.count;
    assert_int_equal(nam_last_error()->code, NAM_ERROR_DEVICE_LOST);
    if (!w->device) return;
    assert_int_equal(nam_wait(w->device), NAM_ERROR_DEVICE_LOST);
    assert_null(nam_flow_begin(w->device));
    assert_null(nam_vec_new(w->device, int, 1).ptr);
    if (w->a.ptr) assert_true(!check(w) && nam_last_error()->code == NAM_ERROR_DEVICE_LOST);
    nam_vec_free(&w->a);
    assert_int_equal(test_errors.count, reported);
}

static void live(world start) {
    world *w = &start;
    step *const steps[] = {open_device, make, clone, run, measure, run_kept, grow, check, check_aside, wait_for_all};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        unsigned reported = test_errors.count;
        if (steps[i](w)) continue;
        spy.fail_in = 0;
        assert_int_equal(test_errors.count, reported + 1);
        if (spy.lose_device) {
            assert_lost(w);
            break;
        }
        /* When memory is short the runtime waits for pending work, which that step holds back. */
        if (steps[i] != check_aside || test_errors.code != NAM_ERROR_TIMEOUT)
            assert_int_equal(test_errors.code, NAM_ERROR_OUT_OF_MEMORY);
        assert_true(!w->a.ptr || check(w));
        assert_true(steps[i](w) && (!w->a.ptr || check(w)));
        break;
    }
    nam_close(w->device);
}

static bool has_gpu(void) {
    nam_device *device = nam_open(NULL);
    bool is_gpu = nam_info(device)->is_gpu;
    nam_close(device);
    return is_gpu;
}

static void sweep(world start, bool keep_failing, bool lose_device) {
    live(start); /* what the process keeps for good is made now */
    long blocks = spy.host_blocks, n = 0;
    long stride = has_gpu() ? 17 : 1; /* opening a GPU is slow */
    spy.keep_failing = keep_failing;
    spy.lose_device = lose_device;
    do {
        spy.failures = 0;
        spy.fail_in = n += stride;
        live(start);
        spy.fail_in = 0;
        assert_int_equal(spy.host_blocks, blocks);
        assert_int_equal(spy.vulkan_objects, 0);
    } while (spy.failures);
    assert_true(n > 30);
}

static void one_call_fails(void **state) { sweep((world){.disable = STAGED_MEMORY, .nam = triple}, false, false); }
static void all_calls_fail_from_one_on(void **state) {
    sweep((world){.disable = STAGED_MEMORY, .nam = triple_the_hard_way}, true, false);
}
static void the_device_is_lost(void **state) { sweep((world){.disable = "", .nam = triple}, true, true); }

/* Must come first: the devices are listed once. */
static void starting_says_what_is_missing(void **state) {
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
    const struct CMUnitTest tests[] = {cmocka_unit_test(starting_says_what_is_missing),
                                       cmocka_unit_test(one_call_fails), cmocka_unit_test(all_calls_fail_from_one_on),
                                       cmocka_unit_test(the_device_is_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
