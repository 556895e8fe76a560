/* Fault injection. A story is a list of steps. It is run again and again, with each fallible call of the C library or
 * of Vulkan failing in turn. The step that meets the failure must work anyway, or report the right code once and work
 * when it is tried again. Earlier data must stay readable, and nothing may leak. */
#ifndef NAM_TEST_RUNTIME_SWEEP_H
#define NAM_TEST_RUNTIME_SWEEP_H

#include "common.h"
#include "spy.h"

enum { LEN = 100, LONGER = 300 };

typedef struct world world;

/* A step that fails leaves the world so that it can be tried again. */
typedef bool step(world *w);

typedef enum { FAIL_ONCE, FAIL_FOR_GOOD, LOSE_DEVICE } failing;

struct world {
    const char *disable;
    step *steps[12];
    size_t safe_steps; /* at the start, in which nothing fails */
    void (*nam)(const nam_space *s, uint32_t *cell);

    nam_device *device;
    nam_vec(uint32_t) a, b;
    nam_mark marks[2];
    uint32_t model[LONGER]; /* what vector `a` should hold */
    bool holds_work;        /* when memory is short the runtime waits for pending work, and so times out */
};

static inline bool on_cpu(void) { return !strcmp(getenv("NAM_DEVICE") ? getenv("NAM_DEVICE") : "", "cpu"); }

static inline bool open_device(world *w) {
    /* On Vulkan the spy lets only held work time out. */
    nam_options options = {.stack_bytes = 1024, .timeout_seconds = on_cpu() ? 0 : 0.003};
    return (w->device = open_lesser(w->disable, options));
}

static inline bool make(world *w) {
    for (uint32_t i = 0; i < LEN; i++) w->model[i] = i;
    return (w->a = nam_vec_from(w->device, uint32_t, w->model, LEN)).ptr;
}

static inline bool check(world *w) {
    uint32_t got[LONGER];
    if (nam_read(w->a, got)) return false;
    assert_memory_equal(got, w->model, w->a.len * sizeof *got);
    return true;
}

static inline bool wait_for_all(world *w) { return !nam_wait(w->device); }

static inline void assert_lost(world *w) {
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

static inline void recover(world *w, step *failed) {
    if (!w->holds_work || test_errors.code != NAM_ERROR_TIMEOUT)
        assert_int_equal(test_errors.code, NAM_ERROR_OUT_OF_MEMORY);
    assert_true(!w->a.ptr || check(w));
    assert_true(failed(w) && (!w->a.ptr || check(w)));
}

static inline void live(world w, long failing_call) {
    for (size_t i = 0; w.steps[i]; i++) {
        unsigned reported = test_errors.count;
        if (i == w.safe_steps) spy.fail_in = failing_call;
        if (w.steps[i](&w)) continue;
        spy.fail_in = 0;
        assert_int_equal(test_errors.count, reported + 1);
        if (spy.lose_device)
            assert_lost(&w);
        else
            recover(&w, w.steps[i]);
        break;
    }
    nam_close(w.device);
    spy.fail_in = 0;
}

static inline bool has_gpu(void) {
    nam_device *device = nam_open(NULL);
    bool is_gpu = nam_info(device)->is_gpu;
    nam_close(device);
    return is_gpu;
}

static inline void sweep(world start, failing how) {
    if (how == LOSE_DEVICE && on_cpu()) skip();
    live(start, 0); /* what the process keeps for good is made now */
    long blocks = spy.host_blocks, call = 0;
    long stride = has_gpu() ? 17 : 1; /* opening a GPU is slow */
    spy.keep_failing = how != FAIL_ONCE;
    spy.lose_device = how == LOSE_DEVICE;
    do {
        spy.failures = 0;
        live(start, call += stride);
        assert_int_equal(spy.host_blocks, blocks);
        assert_int_equal(spy.mapped_bytes, 0);
        assert_int_equal(spy.vulkan_objects, 0);
    } while (spy.failures);
    spy.keep_failing = spy.lose_device = false;
    print_message("%ld calls\n", call);
    assert_true(call > 10);
}

#endif
