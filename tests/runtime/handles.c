/* Flows and replays that are over, flows that are never ended, and other mistakes that must not pass in silence. */
#include "common.h"

#include <assert.h>

#define assert_stale(...) assert_reports(NAM_ERROR_BAD_ARGUMENT, "has already ended", __VA_ARGS__)

/* For the calls that are not told their line. */
#define assert_stale_without_line(words, ...)                   \
    do {                                                        \
        unsigned before_ = test_errors.count;                   \
        __VA_ARGS__;                                            \
        check_error(before_, NAM_ERROR_BAD_ARGUMENT, 0, words); \
    } while (0)

typedef struct {
    uint32_t *target;
} pointer;
NAM_TYPE(pointer);

NAM void add(const nam_space *s, uint32_t *cell, uint32_t amount) { *cell += amount; }
NAM void shift(const nam_space *s, uint32_t *cell, pointer all) { *cell = all.target[0]; }
NAM void shift_slice(const nam_space *s, uint32_t *cell, nam_slice(uint32_t) all) { *cell = all.ptr[0]; }

/* The optimiser drops the stores that follow this. */
static uint32_t unwritten(void) {
    assert(!"written yet");
    return 1;
}

NAM void fail_before_store(const nam_space *s, uint32_t *cell) { *cell = unwritten(); }
NAM void fail_before_stored_pointer(const nam_space *s, const pointer *cell) { *cell->target = unwritten(); }

static void check_recording_is_refused(nam_flow *stale, nam_vec(uint32_t) v) {
    assert_stale(nam_run(stale, add, nam_gpu_x(1), v.cells, 100));
    assert_stale(nam_run_unchecked(stale, add, nam_gpu_x(1), v.cells, 100));
    assert_stale(nam_fill(stale, v, 100));
    assert_stale(nam_copy(stale, nam_sub(v.slice_mut, 0, 1), nam_sub(v.slice, 1, 2)));
    assert_stale(nam_present(stale, v));
    assert_stale(assert_null(nam_flow_mark(stale).device_));
    assert_stale(assert_null(nam_flow_scratch(stale, int, 1).ptr));
    assert_stale(nam_flow_fail(stale, NAM_ERROR_LIMIT, "of a library"));
    assert_stale_without_line("nam_flow_step", assert_int_equal(nam_flow_step(stale).number_, 0));
    assert_null(nam_flow_device(stale));
}

static void check_algorithms_are_refused(nam_flow *stale, nam_vec(uint32_t) v) {
    nam_vec(uint64_t) count = nam_vec_new(test_device, uint64_t, 1);
    nam_vec(uint8_t) keep = nam_vec_new(test_device, uint8_t, v.len);
    nam_slice_mut(uint32_t) first = nam_sub(v.slice_mut, 0, 1);
    assert_stale(nam_reduce(stale, first, NAM_SUM, v));
    assert_stale(nam_dot(stale, first, v, v));
    assert_stale(nam_inclusive_scan(stale, v, NAM_SUM, v));
    assert_stale(nam_exclusive_scan(stale, v, NAM_SUM, v));
    assert_stale(nam_compact(stale, v, count, v, keep));
    assert_stale(nam_histogram(stale, v, keep));
    assert_stale(nam_sort(stale, v, v));
    assert_stale(nam_sort_pairs(stale, v, v, v, v));
}

/* The next flow takes over the memory of the stale one, and must not notice its use. */
static void check_flow_is_stale(nam_flow *stale) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 20000);
    nam_flow *next = nam_flow_begin(test_device);
    nam_run(next, add, nam_gpu_x(1), v.cells, 1);
    check_recording_is_refused(stale, v);
    check_algorithms_are_refused(stale, v);
    assert_stale(assert_int_equal(nam_flow_end(stale), NAM_ERROR_BAD_ARGUMENT));
    assert_stale(assert_null(nam_flow_keep(stale)));
    assert_stale_without_line("nam_flow_cancel", nam_flow_cancel(stale));
    assert_ok(nam_flow_end(next));
    assert_int_equal(element(v, 0), 1);
}

static void check_replay_is_stale(nam_replay *stale) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, add, nam_gpu_x(1), v.cells, 1);
    nam_step step = nam_flow_step(flow);
    nam_replay *next = nam_flow_keep(flow);
    assert_fails(NAM_ERROR_BAD_ARGUMENT, "has been freed", nam_replay_run(stale));
    assert_fails(NAM_ERROR_BAD_ARGUMENT, "has been freed", nam_replay_update(stale, step, add, v.cells, 100));
    assert_stale_without_line("nam_replay_free", nam_replay_free(stale));
    assert_ok(nam_replay_run(next));
    assert_int_equal(element(v, 0), 1);
    nam_replay_free(next);
}

static void a_flow_is_stale_however_it_ends(void **state) {
    nam_flow *flow = nam_flow_begin(test_device);
    assert_ok(nam_flow_end(flow));
    check_flow_is_stale(flow);
    nam_flow_cancel(flow = nam_flow_begin(test_device));
    check_flow_is_stale(flow);
    nam_flow_fail(flow = nam_flow_begin(test_device), NAM_ERROR_LIMIT, "of a library");
    assert_int_equal(nam_flow_end(flow), NAM_ERROR_LIMIT);
    check_flow_is_stale(flow);
    nam_replay *replay = nam_flow_keep(flow = nam_flow_begin(test_device));
    check_flow_is_stale(flow);
    assert_ok(nam_replay_run(replay));
    nam_replay_free(replay);
    check_flow_is_stale(flow);
    check_replay_is_stale(replay);
}

static void closing_makes_flows_and_replays_stale(void **state) {
    nam_device *device = open_lesser("", (nam_options){0});
    nam_flow *flow = nam_flow_begin(device);
    nam_replay *replay = nam_flow_keep(nam_flow_begin(device));
    nam_close(device);
    check_flow_is_stale(flow);
    check_replay_is_stale(replay);
}

static void thousands_of_flows_may_be_open(void **state) {
    enum { FLOWS = 2100 };
    static nam_flow *flows[FLOWS];
    static uint32_t got[FLOWS];
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, FLOWS);
    for (uint32_t i = 0; i < FLOWS; i++)
        nam_fill(flows[i] = nam_flow_begin(test_device), nam_sub(v.slice_mut, i, i + 1), i);
    for (uint32_t i = 0; i < FLOWS; i++)
        if (i % 100)
            nam_flow_cancel(flows[i]);
        else
            assert_ok(nam_flow_end(flows[i]));
    assert_ok(nam_read(v, got));
    for (uint32_t i = 0; i < FLOWS; i++) {
        assert_int_equal(got[i], i % 100 ? 0 : i);
        assert_stale(nam_flow_end(flows[i]));
    }
}

static void closing_reports_work_that_never_ran(void **state) {
    nam_device *device = open_lesser("", (nam_options){0});
    nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, 1);
    int line = __LINE__ + 1;
    nam_flow *forgotten = nam_flow_begin(device);
    nam_fill(forgotten, v, 1);

    /* These later ones lose nothing, or have been reported. */
    nam_flow *kept = nam_flow_begin(device), *failed = nam_flow_begin(device);
    nam_fill(kept, v, 2);
    nam_fill(failed, v, 3);
    nam_flow_fail(failed, NAM_ERROR_LIMIT, "of a library");
    assert_true(nam_flow_keep(kept) && nam_flow_begin(device));

    unsigned before = test_errors.count;
    nam_close(device);
    check_error(before, NAM_ERROR_OPEN_FLOW, line, "never ended");
    assert_string_equal(nam_last_error()->file, __FILE__);
}

/* A read that did not wait would find the fault only by luck, so it gets many tries. */
static void a_read_reports_a_fault_whose_store_is_gone(void **state) {
    for (int i = 0; i < 30; i++) {
        nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 20000);
        nam_vec(pointer) pointers = {0};
        if (i % 3 == 2) pointers = nam_vec_from(test_device, pointer, &(pointer){nam_address(v.ptr)}, 1);
        assert_ok(nam_wait(test_device));
        if (pointers.ptr)
            assert_ok(RUN_FLOW(test_device, nam_run(flow, fail_before_stored_pointer, nam_gpu_x(1), pointers.cells)));
        else
            assert_ok(RUN_FLOW(test_device, nam_run(flow, fail_before_store, nam_gpu_x(v.len), v.cells)));
        if (i % 3 == 1) v = nam_vec_clone(v);
        uint32_t got;
        assert_int_equal(nam_read(nam_sub(v.slice, 0, 1), &got), NAM_ERROR_ABORTED);
        assert_int_equal(nam_wait(test_device), NAM_ERROR_ABORTED);
    }
}

static void the_help_for_an_overlap_fits_the_arguments(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 8);
    pointer rest = {v.ptr + 4};
    assert_refused(NAM_ERROR_OVERLAP, "a bare pointer counts", nam_run(flow, shift, nam_gpu_x(4), v.ptr, rest));
    assert_refused(NAM_ERROR_OVERLAP, "or part the ranges", nam_run(flow, shift_slice, nam_gpu_x(4), v.ptr, v.slice));
    assert_ok(RUN_FLOW(test_device, nam_run(flow, shift_slice, nam_gpu_x(4), v.ptr, nam_sub(v.slice, 4, 8))));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_flow_is_stale_however_it_ends),
                                       cmocka_unit_test(closing_makes_flows_and_replays_stale),
                                       cmocka_unit_test(thousands_of_flows_may_be_open),
                                       cmocka_unit_test(closing_reports_work_that_never_ran),
                                       cmocka_unit_test(a_read_reports_a_fault_whose_store_is_gone),
                                       cmocka_unit_test(the_help_for_an_overlap_fits_the_arguments)};
    return RUN_DEVICE_TESTS(tests);
}
