/* Vectors, copies, fills and marks, on mapped memory and through staging. */
#include "common.h"

#include <math.h>

static void new_vectors_are_zero_even_in_reused_memory(void **state) {
    for (int round = 0; round < 3; round++) {
        uint32_t got[1001];
        nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 1001);
        assert_ok(nam_read(v, got));
        for (int i = 0; i < 1001; i++) assert_int_equal(got[i], 0);
        assert_ok(RUN_FLOW(test_device, nam_fill(flow, v, 7)));
        nam_vec_free(&v);
        assert_true(!v.ptr && !v.len);
        if (round) assert_ok(nam_wait(test_device));
    }
}

static void empty_vectors_work(void **state) {
    nam_vec(float) a = nam_vec_new(test_device, float, 0), b = nam_vec_from(test_device, float, NULL, 0),
                   c = nam_vec_clone(a);
    assert_true(a.ptr && b.ptr && c.ptr && a.ptr != b.ptr);
    assert_ok(RUN_FLOW(test_device, nam_copy(flow, a, b); nam_fill(flow, c, 1)));
    assert_ok(nam_read(a, (float *)NULL));
    assert_ok(nam_write(a, (float *)NULL));
}

static void large_transfers_keep_every_byte(void **state) {
    const size_t sizes[] = {1, 524289, 5000001, 70000003};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t size = sizes[i];
        uint8_t *host = malloc(size), *got = malloc(size);
        for (size_t at = 0; at < size; at++) host[at] = (uint8_t)(at ^ at >> 9 ^ at >> 19);
        nam_vec(uint8_t) v = nam_vec_from(test_device, uint8_t, host, size), copy = nam_vec_clone(v);
        assert_ok(nam_write(nam_sub(v.slice_mut, 1, size), host));
        assert_ok(nam_read(v, got));
        assert_true(got[0] == host[0] && !memcmp(got + 1, host, size - 1));
        assert_ok(nam_read(nam_sub(copy.slice, size / 3, size), got));
        assert_true(!memcmp(got, host + size / 3, size - size / 3));
        nam_vec_free(&v);
        nam_vec_free(&copy);
        free(host);
        free(got);
    }
}

static void resizing_and_appending_follow_a_model(void **state) {
    static uint8_t model[40000], got[40000];
    nam_vec(uint8_t) v = nam_vec_new(test_device, uint8_t, 0);
    rng r = {5};
    for (int round = 0; round < 150; round++) {
        nam_vec(uint8_t) stale = v;
        size_t len = v.len, wanted = rng_below(&r, 4) ? len + rng_below(&r, 250) : rng_below(&r, len + 1);
        bool appends = wanted > len && rng_below(&r, 2);
        for (size_t i = len; i < wanted; i++) model[i] = appends ? (uint8_t)rng_next(&r) : 0;
        assert_ok(appends ? nam_vec_append(&v, model + len, wanted - len) : nam_vec_resize(&v, wanted));
        assert_int_equal(v.len, wanted);
        assert_fails(1011, "freed or resized", nam_read(stale, got));
        assert_ok(nam_read(v, got));
        assert_memory_equal(got, model, wanted);
        memset(model + wanted / 2, round, wanted - wanted / 2);
        assert_ok(RUN_FLOW(test_device, nam_fill(flow, nam_sub(v.slice_mut, wanted / 2, wanted), (uint8_t)round)));
    }
}

static void growth_is_amortised(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 0);
    const uint32_t *address = NULL;
    int moves = 0;
    for (size_t len = 100; len <= 50000; len += 100) {
        assert_ok(nam_vec_resize(&v, len));
        moves += nam_address(v.ptr) != address;
        address = nam_address(v.ptr);
    }
    assert_in_range(moves, 1, 20);
}

/* The macro's work, for a size that is no constant. */
static void fill_bytes(nam_flow *flow, uint8_t *to, size_t len, size_t size, const uint8_t *value) {
    nam_fill_(NAM_HERE_, flow, (uintptr_t)to, len, size, value, false);
}

static void fills_take_any_element_at_any_offset(void **state) {
    enum { BYTES = 200000 };
    static uint8_t model[BYTES], got[BYTES], value[20000];
    const size_t sizes[] = {1, 2, 3, 4, 6, 8, 12, 17, sizeof value};
    memset(model, 0, sizeof model);
    nam_vec(uint8_t) v = nam_vec_new(test_device, uint8_t, BYTES);
    rng r = {9};
    for (int round = 0; round < 40; round++) {
        nam_flow *flow = nam_flow_begin(test_device);
        for (int n = 0; n < 8; n++) {
            size_t size = sizes[rng_below(&r, COUNT_OF(sizes))], period = 1 + rng_below(&r, 5),
                   offset = rng_below(&r, 1000);
            size_t len = rng_below(&r, n > 2 && size < 100 ? 6 : (BYTES - offset) / size);
            for (size_t i = 0; i < size; i++)
                value[i] = i < period || period == 5 ? (uint8_t)rng_next(&r) : value[i - period];
            for (size_t i = 0; i < len; i++) memcpy(model + offset + i * size, value, size);
            fill_bytes(flow, v.ptr + offset, len, size, value);
        }
        assert_ok(nam_flow_end(flow));
        assert_ok(nam_read(v, got));
        assert_memory_equal(got, model, BYTES);
    }
}

typedef int16_t triple[3];
NAM_TYPE(triple);

static void an_array_can_be_an_element(void **state) {
    nam_vec(triple) v = nam_vec_new(test_device, triple, 2);
    triple got[2];
    assert_ok(RUN_FLOW(test_device, nam_fill(flow, v, (triple){1, 2, 3})));
    assert_ok(nam_read(v, got));
    assert_memory_equal(got, ((triple[]){{1, 2, 3}, {1, 2, 3}}), sizeof got);
}

static void flows_run_as_ended_and_keep_freed_vectors(void **state) {
    nam_vec(uint32_t) from = nam_vec_from(test_device, uint32_t, (uint32_t[]){1}, 1),
                      to = nam_vec_new(test_device, uint32_t, 1);
    nam_flow *copies = nam_flow_begin(test_device), *fills = nam_flow_begin(test_device),
             *dropped = nam_flow_begin(test_device);
    nam_copy(copies, to, from);
    nam_fill(fills, from, 2);
    nam_fill(dropped, from, 3);
    nam_vec_free(&from);
    nam_vec(uint32_t) next = nam_vec_from(test_device, uint32_t, (uint32_t[]){4}, 1);
    assert_ok(nam_flow_end(fills));
    nam_flow_cancel(dropped);
    assert_ok(nam_flow_end(copies));
    assert_int_equal(element(to, 0), 2);
    assert_int_equal(element(next, 0), 4);
}

static void open_flows_keep_the_host_out(void **state) {
    uint32_t host[2] = {0};
    nam_vec(uint32_t) from = nam_vec_new(test_device, uint32_t, 2), to = nam_vec_clone(from);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_copy(flow, to, from);
    assert_ok(nam_read(from, host));
    assert_fails(2001, "view of nam_read is written", nam_read(to, host));
    assert_fails(2001, "view of nam_write is used", nam_write(from, host));
    assert_fails(2001, "nam_vec_resize", nam_vec_resize(&from, 9));
    assert_fails(2001, "nam_vec_append", nam_vec_append(&from, host, 1));
    assert_reports(2001, "nam_vec_clone", assert_null(nam_vec_clone(to).ptr));
    nam_flow_cancel(flow);
    assert_ok(nam_write(from, host));
    assert_ok(nam_read(to, host));
}

static void bad_views_are_refused(void **state) {
    uint32_t host[9] = {5};
    nam_vec(uint32_t) v = nam_vec_from(test_device, uint32_t, host, 8), none = {0}, inside = v, longer = v;
    nam_slice_mut(uint32_t) s = v.slice_mut;
    inside.ptr++;
    longer.len++;
    assert_fails(2005, "[3, 9) of a slice of 8", nam_read(nam_sub(s, 3, 9), host));
    assert_fails(2005, "9 elements of 4 bytes from byte 0", nam_write(longer, host));
    assert_fails(2005, "has 9 elements", nam_vec_append(&longer, host, 1));
    assert_fails(1011, "is NULL", nam_read(none, host));
    assert_fails(1011, "pointer of nam_read is NULL", nam_read(v, (uint32_t *)NULL));
    assert_fails(1011, "a vector's handle", nam_write(v, v.ptr));
    assert_fails(3002, "of 4 bytes are more", nam_vec_resize(&v, SIZE_MAX / 2));
    assert_fails(3002, "of 4 bytes are more", nam_vec_append(&v, host, SIZE_MAX));
    assert_reports(1011, "4 bytes into a vector", nam_vec_free(&inside));
    assert_reports(2005, "from byte 36", assert_null(nam_address(v.ptr + 9)));
    assert_reports(1011, "device of nam_vec_new", assert_null(nam_vec_new(NULL, int, 1).ptr));
    assert_refused(2005, "has 8 elements, and the source has 3", nam_copy(flow, v, nam_sub(s, 0, 3)));
    assert_refused(1007, "bytes [0, 16)", nam_copy(flow, nam_sub(s, 0, 4), nam_sub(s, 3, 7)));
    assert_refused(1011, "view of nam_fill", nam_fill(flow, v, 1); nam_fill(flow, none, 1); nam_fill(flow, longer, 1));
    assert_int_equal(element(v, 0), 5);
    nam_vec(uint32_t) twice = v;
    nam_vec_free(&v);
    assert_reports(1011, "freed", nam_vec_free(&twice));
}

static void marks_measure_time(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 1 << 20);
    nam_mark first, second, third, lost;
    assert_ok(RUN_FLOW(test_device, first = nam_flow_mark(flow); nam_fill(flow, v, 1); second = nam_flow_mark(flow)));
    nam_flow *open = nam_flow_begin(test_device);
    third = nam_flow_mark(open);
    assert_reports(2001, "mark `to`", assert_true(isnan(nam_elapsed(first, third))));
    assert_ok(nam_flow_end(open));
    double seconds = nam_elapsed(first, second);
    assert_true(seconds > 0 && seconds < 60 && nam_elapsed(second, first) == -seconds &&
                nam_elapsed(first, third) >= seconds);

    open = nam_flow_begin(test_device);
    lost = nam_flow_mark(open);
    nam_flow_cancel(open);
    assert_reports(1011, "cancelled", assert_true(isnan(nam_elapsed(lost, third))));
    assert_reports(1011, "is NULL", assert_true(isnan(nam_elapsed(nam_flow_mark(NULL), third))));
    open = nam_flow_begin(test_device);
    for (int i = 0; i < 4093; i++) third = nam_flow_mark(open);
    assert_ok(nam_flow_end(open));
    assert_true(nam_elapsed(second, third) >= 0);
    assert_reports(2005, "last 4096", assert_true(isnan(nam_elapsed(first, third))));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_vectors_are_zero_even_in_reused_memory),
        cmocka_unit_test(empty_vectors_work),
        cmocka_unit_test(large_transfers_keep_every_byte),
        cmocka_unit_test(resizing_and_appending_follow_a_model),
        cmocka_unit_test(growth_is_amortised),
        cmocka_unit_test(fills_take_any_element_at_any_offset),
        cmocka_unit_test(an_array_can_be_an_element),
        cmocka_unit_test(flows_run_as_ended_and_keep_freed_vectors),
        cmocka_unit_test(open_flows_keep_the_host_out),
        cmocka_unit_test(bad_views_are_refused),
        cmocka_unit_test(marks_measure_time),
    };
    int failed = RUN_DEVICE_TESTS(tests);
    return failed + cmocka_run_group_tests(tests, open_staged_device, close_test_device);
}
