/* What reaches the driver, and what happens while work is pending. */
#include "common.h"
#include "spy.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>

NAM void step(const nam_space *s, uint32_t *cell) { *cell += 1; }
NAM void blend(const nam_space *s, float *cell, nam_slice(float) table, float weight) { *cell = table.ptr[0] * weight; }

/* Each test has a device of its own, on which held work times out at once. */
static int open_impatient(void **state) {
    *state = test_device = open_lesser(STAGED_MEMORY, (nam_options){.timeout_seconds = 0.003});
    return !test_device;
}

static int release_and_close(void **state) {
    spy.most_device_bytes = 0;
    spy_release();
    return close_test_device(state);
}

static uint64_t word_at(const void *bytes, size_t offset, size_t size) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + offset, size);
    return word;
}

static void the_launch_abi_has_its_documented_bytes(void **state) {
    nam_vec(float) cells = nam_vec_new(test_device, float, 31), table = nam_vec_new(test_device, float, 9);
    assert_ok(RUN_FLOW(test_device,
                       nam_run(flow, blend, nam_gpu_xyz(5, 3, 2), cells.cells + 1, nam_sub(table.slice, 2, 9), 2.0f)));
    assert_memory_equal(spy.pushed + 8, ((uint32_t[]){5, 3, 2, 0, 0, 0}), 24);
    const void *arguments = spy_mapped(word_at(spy.pushed, 0, 8));
    assert_int_equal(word_at(arguments, 0, 8), (uintptr_t)nam_address(cells.ptr) + 4);
    assert_int_equal(word_at(arguments, 8, 8), (uintptr_t)nam_address(table.ptr) + 8);
    assert_int_equal(word_at(arguments, 16, 8), 7);
    assert_int_equal(word_at(arguments, 24, 4), 0x40000000);
}

static void independent_dispatches_share_a_barrier(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 800);
    assert_ok(nam_wait(test_device));
    spy.compute_barriers = spy.dispatches = spy.binds = spy.submits = spy.pipelines = 0;
    nam_flow *flow = nam_flow_begin(test_device);
    for (int part = 0; part < 8; part++)
        for (int round = 0; round < 3; round++) nam_run(flow, step, nam_gpu_x(100), v.cells + 100 * part);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(spy.compute_barriers, 2);
    assert_true(spy.dispatches == 24 && spy.binds == 1 && spy.submits == 1 && spy.pipelines == 1);
    assert_int_equal(element(v, 799), 3);
}

static void a_warm_flow_allocates_nothing(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 1);
    for (int round = 0; round < 3; round++) {
        nam_flow *flow = nam_flow_begin(test_device);
        spy.fail_in = round > 0;
        for (int i = 0; i < 1000; i++) nam_run(flow, step, nam_gpu_x(1), v.cells);
        spy.fail_in = 0;
        assert_ok(nam_flow_end(flow));
    }
    assert_int_equal(element(v, 0), 3000);
}

static void a_wait_times_out_and_can_be_repeated(void **state) {
    uint32_t got = 0;
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 1);
    spy_hold();
    assert_ok(RUN_FLOW(test_device, nam_run(flow, step, nam_gpu_x(1), v.cells)));
    assert_fails(2006, "0.003 s, with `step` in flight", nam_wait(test_device));
    assert_fails(2006, "`step`", nam_read(v, &got));
    spy_release();
    assert_int_equal(element(v, 0), 1);
}

static void a_loss_names_the_nams_in_flight(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 1);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, step, nam_gpu_x(1), v.cells)));
    spy.lose_device = true;
    spy.fail_in = 1;
    assert_fails(3004, "was lost, with `step` in flight", nam_wait(test_device));
    spy.lose_device = false;
}

static void pending_work_is_bounded(void **state) {
    enum { BYTES = 24 << 20 };
    static uint8_t host[BYTES];
    nam_vec(uint8_t) v = nam_vec_new(test_device, uint8_t, BYTES);
    long before = spy.device_bytes, flows = 0, writes = 0;
    spy_hold();
    while (!nam_write(v, host)) assert_true(++writes < 3);
    assert_true(spy.device_bytes - before <= 64 << 20);
    spy_release();
    assert_ok(nam_wait(test_device));
    spy_hold();
    while (!RUN_FLOW(test_device, nam_fill(flow, nam_sub(v.slice_mut, 0, 4), 1))) assert_true(++flows <= 64);
    assert_true(flows == 64 && test_errors.code == NAM_ERROR_TIMEOUT);
}

NAM void never_prints(const nam_space *s, const uint32_t *cell) {
    if (*cell) printf("%u\n", *cell);
}

static void flows_need_little_memory_of_their_own(void **state) {
    enum { MEBIBYTE = 1 << 20 };
    nam_device *device = open_lesser("", (nam_options){.print_bytes = 40 * MEBIBYTE});
    nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, 4), large = nam_vec_new(device, uint32_t, 16 * MEBIBYTE);
    nam_vec_free(&large);
    assert_ok(nam_wait(device));
    spy.most_device_bytes = spy.device_bytes;
    for (int i = 0; i < 5; i++) assert_ok(RUN_FLOW(device, nam_run(flow, never_prints, nam_gpu_x(4), v.cells)));
    nam_close(device);
}

NAM void follow(const nam_space *s, int *const *link, int *out) { *out = **link; }

static void pages_in_place_may_have_other_addresses(void **state) {
    nam_device *device = open_lesser("", (nam_options){0});
    static struct {
        int *link, value;
    } arena = {&arena.value, 1};
    nam_vec(int) out = nam_vec_new(device, int, 1);
    spy.address_shift = 1 << 20;
    (void)nam_vec_wrap(device, char, (char *)&arena, sizeof arena);
    spy.address_shift = 0;
    assert_int_equal(RUN_FLOW(device, nam_run(flow, follow, nam_gpu_x(1), &arena.link, out.cells)),
                     NAM_ERROR_BAD_ARGUMENT);
    nam_close(device);
}

static void memory_stays_flat(void **state) {
    long blocks = 0, bytes = 0;
    for (int round = 0; round < 3000; round++) {
        nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 1000);
        assert_ok(RUN_FLOW(test_device, nam_run(flow, step, nam_gpu_x(100), v.cells)));
        nam_vec_free(&v);
        if (round == 0) blocks = spy.host_blocks, bytes = spy.device_bytes;
        assert_true(spy.host_blocks < blocks + 400 && spy.device_bytes == bytes);
    }
}

static void a_transfer_waits_only_for_its_vector(void **state) {
    enum { LEN = 9 << 20 };
    static uint32_t host[LEN];
    nam_vec(uint32_t) idle = nam_vec_new(test_device, uint32_t, LEN), busy = nam_vec_new(test_device, uint32_t, 1);
    assert_ok(RUN_FLOW(test_device, nam_fill(flow, idle, 5)));
    spy_hold();
    assert_ok(RUN_FLOW(test_device, nam_run(flow, step, nam_gpu_x(1), busy.cells)));
    assert_int_equal(element(idle, LEN - 1), 5);
    for (uint32_t i = 0; i < LEN; i++) host[i] = i;
    assert_ok(nam_write(idle, host));
    memset(host, 0, sizeof host);
    assert_ok(nam_read(idle, host));
    for (uint32_t i = 0; i < LEN; i += 1001) assert_int_equal(host[i], i);
}

static void *wait_for(void *device) { return nam_wait(device) ? NULL : device; }

static void one_wait_does_not_block_other_threads(void **state) {
    nam_device *device = open_lesser(STAGED_MEMORY, (nam_options){0});
    nam_vec(uint32_t) idle = nam_vec_from(device, uint32_t, (uint32_t[]){5}, 1), busy = nam_vec_clone(idle);
    spy_hold();
    assert_ok(RUN_FLOW(device, nam_run(flow, step, nam_gpu_x(1), busy.cells)));
    pthread_t waiter;
    spy.blocked_waits = 0;
    assert_int_equal(pthread_create(&waiter, NULL, wait_for, device), 0);
    while (!spy.blocked_waits) sched_yield();
    assert_ok(RUN_FLOW(device, nam_run(flow, step, nam_gpu_x(1), busy.cells)));
    assert_int_equal(element(idle, 0), 5);
    spy_release();
    void *result;
    assert_true(pthread_join(waiter, &result) == 0 && result == device);
    assert_int_equal(element(busy, 0), 7);
    nam_close(device);
}

static void shared_memory_needs_no_staging(void **state) {
    nam_device *device = open_lesser("", (nam_options){0});
    bool is_gpu = nam_info(device)->is_gpu;
    spy.submits = 0;
    assert_int_equal(element(nam_vec_clone(nam_vec_from(device, uint32_t, (uint32_t[]){5}, 1)), 0), 5);
    nam_close(device);
    if (is_gpu) skip();
    assert_int_equal(spy.submits, 0);
}

static void a_vector_may_span_allocations(void **state) {
    enum { LEN = (1 << 28) + 1000 }; /* just past the 1 GiB that every device allows */
    nam_device *device = open_lesser("large-limits,sparse-binding", (nam_options){0});
    assert_reports(3002, "1073741824 bytes", assert_null(nam_vec_new(device, uint32_t, LEN).ptr));
    nam_close(device);
    device = open_lesser("large-limits", (nam_options){0});
    bool can = nam_info(device)->max_vector_bytes >= (size_t)4 * LEN;
    if (can) {
        nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, LEN);
        assert_ok(RUN_FLOW(device, nam_run(flow, step, nam_gpu_x(2000), v.cells + LEN - 2000)));
        assert_true(spy.sparse_binds > 1 && element(v, LEN - 2001) == 0 && element(v, LEN - 2000) == 1 &&
                    element(v, LEN - 1) == 1);
    }
    nam_close(device);
    if (!can) skip();
}

static void a_second_start_finds_the_cache(void **state) {
    const char *disable[] = {"", "", "disk-cache"};
    for (int round = 0; round < 3; round++) {
        nam_device *device = open_lesser(disable[round], (nam_options){0});
        nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, 1);
        spy.warm_caches = 0;
        assert_ok(RUN_FLOW(device, nam_run(flow, step, nam_gpu_x(1), v.cells)));
        assert_int_equal(element(v, 0), 1);
        if (round) assert_int_equal(spy.warm_caches, round == 1);
        nam_close(device);
    }
}

/* Its device is leaked on purpose. */
static void closing_gives_up_on_work_that_never_ends(void **state) {
    spy_allow_leaks(true);
    nam_device *device = open_lesser("", (nam_options){.timeout_seconds = 0.003});
    nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, 1);
    assert_ok(RUN_FLOW(device, nam_fill(flow, v, 1)));
    spy_hold();
    assert_ok(RUN_FLOW(device, nam_fill(flow, v, 1)));
    nam_flow *open = nam_flow_begin(device);
    nam_replay *replay = nam_flow_keep(nam_flow_begin(device));
    nam_close(device);
    assert_int_equal(test_errors.code, NAM_ERROR_TIMEOUT);
    assert_fails(1011, "nam_close", nam_flow_end(open));
    assert_fails(1011, "nam_close", nam_replay_run(replay));
    assert_fails(1011, "nam_close", nam_read(v, (uint32_t[1]){0}));
    spy_allow_leaks(false);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_impatient, release_and_close)

int main(void) {
    setenv("XDG_CACHE_HOME", "/tmp/nam-test-cache", false);
    const struct CMUnitTest tests[] = {
        TEST(the_launch_abi_has_its_documented_bytes),
        TEST(independent_dispatches_share_a_barrier),
        TEST(a_warm_flow_allocates_nothing),
        TEST(a_wait_times_out_and_can_be_repeated),
        TEST(a_loss_names_the_nams_in_flight),
        TEST(pending_work_is_bounded),
        TEST(flows_need_little_memory_of_their_own),
        TEST(pages_in_place_may_have_other_addresses),
        TEST(memory_stays_flat),
        TEST(a_transfer_waits_only_for_its_vector),
        TEST(one_wait_does_not_block_other_threads),
        TEST(shared_memory_needs_no_staging),
        TEST(a_vector_may_span_allocations),
        TEST(a_second_start_finds_the_cache),
        TEST(closing_gives_up_on_work_that_never_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
