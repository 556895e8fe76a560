/* nam_bf16's conversions, on the device and on the host, at every value and on both sides of every tie. */
#include "runtime/common.h"

#include <math.h>

enum { VALUES = 1 << 16 };

static NAM void narrow(const nam_space *s, const float *in, nam_bf16 *out) { *out = nam_bf16_from(*in); }
static NAM void widen(const nam_space *s, const nam_bf16 *in, float *out) { *out = nam_bf16_to(*in); }

/* Converts the floats that have these lower bits, and every pattern of upper bits. */
static void check_rounding(uint32_t lower) {
    static float floats[VALUES], widened[VALUES];
    static nam_bf16 got[VALUES];
    for (uint32_t upper = 0; upper < VALUES; upper++) memcpy(&floats[upper], &(uint32_t){upper << 16 | lower}, 4);
    nam_vec(float) wide = nam_vec_from(test_device, float, floats, VALUES);
    nam_vec(nam_bf16) halves = nam_vec_new(test_device, nam_bf16, VALUES);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, narrow, nam_gpu_x(VALUES), wide.cells, halves.cells)));
    assert_ok(RUN_FLOW(test_device, nam_run(flow, widen, nam_gpu_x(VALUES), halves.cells, wide.cells)));
    assert_ok(nam_read(halves, got));
    assert_ok(nam_read(wide, widened));
    for (uint32_t upper = 0; upper < VALUES; upper++) {
        assert_int_equal(got[upper].bits, nam_bf16_from(floats[upper]).bits);
        if (isnan(floats[upper])) {
            assert_true(isnan(widened[upper]) && isnan(nam_bf16_to(got[upper])));
            continue;
        }
        uint32_t want = upper + (lower > 0x8000 || (lower == 0x8000 && upper % 2));
        assert_int_equal(got[upper].bits, want);
        assert_memory_equal(&widened[upper], &(uint32_t){want << 16}, 4);
    }
    nam_vec_free(&wide);
    nam_vec_free(&halves);
}

static void rounds_to_nearest_even_and_widens_exactly(void **state) {
    static const uint32_t lowers[] = {0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF};
    for (size_t i = 0; i < COUNT_OF(lowers); i++) check_rounding(lowers[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rounds_to_nearest_even_and_widens_exactly)};
    return RUN_DEVICE_TESTS(tests);
}
