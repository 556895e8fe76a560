/* Handles: what they look like, and what is refused. */
#include "runtime/support/handle.h"
#include "harness.h"

#include <string.h>

static const Subject subject = {"argument", "in", "scale"};

static void assert_names(uint64_t handle, HandleEntry *expected) {
    HandleEntry *found = NULL;
    unsigned before = expected->references;
    assert_int_equal(handle_acquire(handle, expected->owner, &subject, &found), NAM_OK);
    assert_ptr_equal(found, expected);
    assert_int_equal(expected->references, before + 1);
}

static void assert_refused(uint64_t handle, const nam_device *device, nam_status code, const char *words) {
    HandleEntry *found;
    assert_int_equal(handle_acquire(handle, device, &subject, &found), code);
    assert_non_null(strstr(error_draft()->message, "argument `in` of `scale`"));
    assert_non_null(strstr(error_draft()->message, words));
}

static void many_live_handles_stay_apart(void **state) {
    enum { COUNT = 200000 }; /* past the low part of the id */
    static HandleEntry entry[COUNT];
    for (int i = 0; i < COUNT; i++) assert_int_equal(handle_assign(&entry[i]), NAM_OK);
    for (int i = 0; i < COUNT; i++) {
        uint64_t last = entry[i].base + HANDLE_MAX_BYTES;
        assert_true(last >> 62 == 2 && (last >> 55 & 1)); /* not canonical */
        assert_names(entry[i].base, &entry[i]);
        assert_names(last, &entry[i]);
        assert_true(handle_revoke(&entry[i]));
        assert_false(handle_revoke(&entry[i]));
    }
}

static void a_stale_handle_stays_stale(void **state) {
    HandleEntry entry = {0};
    assert_int_equal(handle_assign(&entry), NAM_OK);
    uint64_t stale = entry.base;
    for (int i = 0; i < 2000000; i++) {
        handle_renew(&entry);
        if (entry.base == stale) fail_msg("reused after %d", i);
    }
    assert_refused(stale, NULL, NAM_ERROR_BAD_ARGUMENT, "freed or resized");
    assert_names(entry.base, &entry);
    handle_revoke(&entry);
}

static void each_wrong_pointer_is_explained(void **state) {
    int host;
    HandleEntry before = {0}, entry = {0};
    assert_int_equal(handle_assign(&before), NAM_OK);
    assert_int_equal(handle_assign(&entry), NAM_OK);
    assert_refused(0, NULL, NAM_ERROR_BAD_ARGUMENT, "is NULL");
    assert_refused((uintptr_t)&host, NULL, NAM_ERROR_BAD_ARGUMENT, "host memory");
    assert_refused(NAM_TILE_MEM_ADDRESS_, NULL, NAM_ERROR_BAD_ARGUMENT, "is NAM_TILE_MEM");
    assert_refused(entry.base - 4, NULL, NAM_ERROR_BAD_ARGUMENT, "before the start");
    assert_refused(entry.base, (const nam_device *)&host, NAM_ERROR_BAD_ARGUMENT, "another device");
    uint64_t bad = (uintptr_t)nam_bad_slice_(50, 101, 100);
    assert_refused(bad, NULL, NAM_ERROR_RANGE, "[50, 101) of a slice of 100");
    for (int i = 0; i < 1000; i++) nam_bad_slice_(1, 0, 1);
    assert_refused(bad, NULL, NAM_ERROR_RANGE, "a range outside");
    handle_revoke(&before);
    handle_revoke(&entry);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(many_live_handles_stay_apart),
                                       cmocka_unit_test(a_stale_handle_stays_stale),
                                       cmocka_unit_test(each_wrong_pointer_is_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
