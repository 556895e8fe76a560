/* Atomic updates whose results are ignored go through each thread's log. None may be lost, whatever the number of
 * threads, and whatever else updates the same memory meanwhile. */
#include "harness.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { CELLS = 60000, LENGTH = 100000 };

static size_t place_of(size_t x, uint32_t spread) { return (x + (uint32_t)x * 0x9E3779B9u % spread) % LENGTH; }

static NAM void update(const nam_space *s, nam_slice_atomic(float) sums, nam_slice_atomic(int32_t) least,
                       nam_slice_atomic(uint64_t) bits, uint32_t spread) {
    size_t at = place_of(s->x, spread);
    sums.ptr[at / 8] += (float)(s->x % 7);
    if (s->x % 3) __c11_atomic_fetch_min(&least.ptr[at], -(int32_t)s->x, memory_order_relaxed);
    for (size_t i = 0; i < s->x % 4; i++) atomic_fetch_xor(&bits.ptr[at], s->x << 11 * i);
}

static NAM void update_and_look(const nam_space *s, nam_slice_atomic(float) sums, float *seen) {
    *seen = sums.ptr[s->x / 8] += 1;
}

static void check_updates(nam_device *device, uint32_t spread, bool has_company) {
    static _Atomic float want_sums[LENGTH], got_sums[LENGTH];
    static _Atomic int32_t want_least[LENGTH], got_least[LENGTH];
    static _Atomic uint64_t want_bits[LENGTH], got_bits[LENGTH];
    for (size_t i = 0; i < LENGTH; i++) want_sums[i] = 0, want_least[i] = 0, want_bits[i] = 0;
    for (size_t x = 0; x < CELLS; x++) {
        nam_space at = nam_cpu_x(x, CELLS);
        update(&at, (nam_slice_atomic(float)){want_sums, LENGTH}, (nam_slice_atomic(int32_t)){want_least, LENGTH},
               (nam_slice_atomic(uint64_t)){want_bits, LENGTH}, spread);
        if (has_company) want_sums[x / 8] += 1;
    }

    nam_vec(float) sums = nam_vec_new(device, float, LENGTH), seen = nam_vec_new(device, float, CELLS);
    nam_vec(int32_t) least = nam_vec_new(device, int32_t, LENGTH);
    nam_vec(uint64_t) bits = nam_vec_new(device, uint64_t, LENGTH);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, update, nam_gpu_x(CELLS), sums.slice_atomic, least.slice_atomic, bits.slice_atomic, spread);
    if (has_company) nam_run(flow, update_and_look, nam_gpu_x(CELLS), sums.slice_atomic, seen.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(sums, (float *)got_sums));
    assert_ok(nam_read(least, (int32_t *)got_least));
    assert_ok(nam_read(bits, (uint64_t *)got_bits));
    assert_memory_equal(got_sums, want_sums, sizeof got_sums);
    assert_memory_equal(got_least, want_least, sizeof got_least);
    assert_memory_equal(got_bits, want_bits, sizeof got_bits);
}

/* With many threads, updates that are spread widely are sorted into buffers. */
static void no_update_is_lost(void **state) {
    static const char *const threads[] = {"1", "2", "9"};
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        setenv("NAM_THREADS", threads[i], true);
        nam_device *device = nam_open(&(nam_options){"cpu", record_error, &test_errors, .timeout_seconds = 0});
        assert_non_null(device);
        check_updates(device, 50, false);
        check_updates(device, LENGTH, false);
        check_updates(device, 50, true);
        nam_close(device);
    }
}

static NAM void take_tickets(const nam_space *s, nam_slice_atomic(float) narrow, nam_slice_atomic(double) wide,
                             double *ticket) {
    (void)s;
    *ticket = (narrow.ptr[0] += 1) + (wide.ptr[0] += 1);
}

/* Updates whose results are used bypass the log. Here all threads contend for the same two words. */
static void no_contended_update_is_lost(void **state) {
    enum { TICKETS = 2000000 };
    setenv("NAM_THREADS", "4", true);
    nam_device *device = nam_open(&(nam_options){"cpu", record_error, &test_errors, .timeout_seconds = 0});
    assert_non_null(device);
    nam_vec(float) narrow = nam_vec_new(device, float, 1);
    nam_vec(double) wide = nam_vec_new(device, double, 1), tickets = nam_vec_new(device, double, TICKETS);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, take_tickets, nam_gpu_x(TICKETS), narrow.slice_atomic, wide.slice_atomic, tickets.cells);
    assert_ok(nam_flow_end(flow));
    float narrow_count;
    double wide_count;
    assert_ok(nam_read(narrow, &narrow_count));
    assert_ok(nam_read(wide, &wide_count));
    assert_int_equal(narrow_count, TICKETS);
    assert_int_equal(wide_count, TICKETS);
    nam_close(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_update_is_lost),
                                       cmocka_unit_test(no_contended_update_is_lost)};
    return RUN_DEVICE_TESTS(tests);
}
