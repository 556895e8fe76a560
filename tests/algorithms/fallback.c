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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(scans_past_stalled_tiles)};
    return RUN_DEVICE_TESTS(tests);
}
