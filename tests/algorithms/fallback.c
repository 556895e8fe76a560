/* A tile that looks back gets the right total even if earlier tiles never tell it theirs. */
#include "runtime/common.h"

#include "stalls.h"

/* The algorithms' header gives errors the site of a `call`, which these tests do not have. */
#pragma push_macro("NAM_HERE_")
#include "algorithms/common.h"
#pragma pop_macro("NAM_HERE_")

enum { LEN = 60001 };

static rng r = {9};

#define CALL(flow) ((Call){NAM_HERE_, flow})
#define SPAN(v) ((nam_span_){(uintptr_t)(v).slice.ptr, (v).len, sizeof *(v).slice.ptr})

static void scans_past_stalled_tiles(void **state) {
    static uint64_t values[LEN], got[LEN];
    if (nam_info(test_device)->subgroup_size == 1) skip();
    for (size_t i = 0; i < LEN; i++) values[i] = rng_next(&r);
    nam_vec(uint64_t) in = nam_vec_from(test_device, uint64_t, values, LEN),
                      out = nam_vec_new(test_device, uint64_t, LEN);
    for (nam_op op = NAM_SUM; op <= NAM_MIN; op++) {
        assert_ok(RUN_FLOW(test_device, assert_true(scan_with_stalls(CALL(flow), (Operation){op, false}, false,
                                                                     SPAN(out), SPAN(in)))));
        assert_ok(nam_read(out, got));
        uint64_t want = op == NAM_SUM ? 0 : UINT64_MAX;
        for (size_t i = 0; i < LEN; i++) {
            want = op == NAM_SUM ? want + values[i] : values[i] < want ? values[i] : want;
            assert_int_equal(got[i], want);
        }
    }
}

static void sorts_past_stalled_tiles(void **state) {
    static int32_t keys[LEN], got[LEN];
    static uint32_t places[LEN];
    for (uint32_t i = 0; i < LEN; i++) {
        keys[i] = i && !rng_below(&r, 3) ? keys[rng_below(&r, i)] : (int32_t)rng_next(&r);
        places[i] = i;
    }
    nam_vec(int32_t) k = nam_vec_from(test_device, int32_t, keys, LEN);
    nam_vec(uint32_t) v = nam_vec_from(test_device, uint32_t, places, LEN);
    assert_ok(RUN_FLOW(test_device, sort_with_stalls(CALL(flow), NAM_SIGNED_, SPAN(k), SPAN(v), SPAN(k), SPAN(v))));
    assert_true(!nam_read(k, got) && !nam_read(v, places));
    for (size_t i = 0; i < LEN; i++) {
        assert_true(places[i] < LEN && got[i] == keys[places[i]]);
        assert_true(!i || got[i - 1] < got[i] || (got[i - 1] == got[i] && places[i - 1] < places[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(scans_past_stalled_tiles),
                                       cmocka_unit_test(sorts_past_stalled_tiles)};
    return RUN_DEVICE_TESTS(tests);
}
