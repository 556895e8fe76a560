/* Float roots and reciprocals, which rest on how a GPU's estimates happen to round. So a GPU tries every float, against
 * its doubles, whose results round to the same; exact.c holds those to a direct call. Other devices try a sample. */
#include "harness.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { ROOT, RECIPROCAL, RECIPROCAL_ROOT, SOFT_ROOT, SOFT_RECIPROCAL, SOFT_RECIPROCAL_ROOT, FORMS };

static uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static bool is_subnormal(double x) { return x != 0 && fabs(x) < FLT_MIN; }

static bool agrees(float got, double exact, bool flushes) {
    return isnan(exact) ? isnan(got)
                        : bits_of(got) == bits_of((float)exact) || (flushes && is_subnormal(exact) && got == 0);
}

/* The optimiser cannot know `one` or `zero`, so it neither narrows the doubles nor shares the roots. */
static NAM void try_floats(const nam_space *s, nam_slice_atomic(uint32_t) wrong, uint32_t step, double one,
                           uint32_t zero, bool flushes) {
    uint32_t bits = (uint32_t)nam_index(s) * step, same_bits = bits ^ zero;
    float x, y;
    memcpy(&x, &bits, sizeof x);
    memcpy(&y, &same_bits, sizeof y);
    if (flushes && !(bits << 1 >> 24) && bits << 1) return; /* subnormal */
    float soft_x = fabsf(x) + 0x1p-99f, soft_y = fabsf(y) + 0x1p-99f;
    bool is_right[FORMS] = {
        [ROOT] = agrees(sqrtf(x), sqrt(x * one), flushes),
        [RECIPROCAL] = agrees(1 / x, one / x, flushes),
        [RECIPROCAL_ROOT] = agrees(1 / sqrtf(y), one / (float)sqrt(x * one), flushes),
        [SOFT_ROOT] = agrees(sqrtf(soft_x), sqrt(soft_x * one), flushes),
        [SOFT_RECIPROCAL] = agrees(1 / soft_x, one / soft_x, flushes),
        [SOFT_RECIPROCAL_ROOT] = agrees(1 / sqrtf(soft_y), one / (float)sqrt(soft_x * one), flushes),
    };
    for (int form = 0; form < FORMS; form++)
        if (!is_right[form]) atomic_store(&wrong.ptr[form], bits | (bits == 0));
}

static void rounds_every_float_correctly(void **state) {
    nam_vec(uint32_t) wrong = nam_vec_new(test_device, uint32_t, FORMS);
    bool flushes = nam_info(test_device)->flushes_subnormals;
    nam_flow *flow = nam_flow_begin(test_device);
    if (nam_info(test_device)->is_gpu)
        nam_run(flow, try_floats, nam_gpu_xy(65536, 65536), wrong.slice_atomic, 1, 1, 0, flushes);
    nam_run(flow, try_floats, nam_gpu_x(65536), wrong.slice_atomic, 65536, 1, 0, flushes);
    nam_run(flow, try_floats, nam_gpu_x(65536), wrong.slice_atomic, 65521, 1, 0, flushes);
    assert_ok(nam_flow_end(flow));
    uint32_t found[FORMS];
    assert_ok(nam_read(wrong, found));
    for (int form = 0; form < FORMS; form++)
        if (found[form]) fail_msg("form %d is wrong for the bits %#x", form, found[form]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rounds_every_float_correctly)};
    return RUN_DEVICE_TESTS(tests);
}
