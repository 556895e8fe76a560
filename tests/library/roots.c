/* Float roots and reciprocals, which rest on how a GPU's estimates happen to round. So a GPU tries every float, against
 * its doubles, whose results round to the same; exact.c holds those to a direct call. Other devices try a sample. */
#include "harness.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { ROOT, RECIPROCAL, RECIPROCAL_ROOT, SOFT_ROOT, SOFT_RECIPROCAL, SOFT_RECIPROCAL_ROOT, LONE_ROOT, FORMS };

static uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static bool is_subnormal(double x) { return x != 0 && fabs(x) < FLT_MIN; }
static bool is_subnormal_pattern(uint32_t bits) { return !(bits << 1 >> 24) && bits << 1; }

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
    if (flushes && is_subnormal_pattern(bits)) return;
    float soft_x = fabsf(x) + 0x1p-99f, soft_y = fabsf(y) + 0x1p-99f;
    float root = sqrtf(x), reciprocal = 1 / x; /* Side by side, these share a guard. */
    bool is_right[] = {
        [ROOT] = agrees(root, sqrt(x * one), flushes),
        [RECIPROCAL] = agrees(reciprocal, one / x, flushes),
        [RECIPROCAL_ROOT] = agrees(1 / sqrtf(y), one / (float)sqrt(x * one), flushes),
        [SOFT_ROOT] = agrees(sqrtf(soft_x), sqrt(soft_x * one), flushes),
        [SOFT_RECIPROCAL] = agrees(1 / soft_x, one / soft_x, flushes),
        [SOFT_RECIPROCAL_ROOT] = agrees(1 / sqrtf(soft_y), one / (float)sqrt(soft_x * one), flushes),
    };
    for (int form = 0; form < LONE_ROOT; form++)
        if (!is_right[form]) atomic_store(&wrong.ptr[form], bits | (bits == 0));
}

/* A root with no other guard beside it takes the form without a branch. */
static NAM void try_lone_root(const nam_space *s, nam_slice_atomic(uint32_t) wrong, uint32_t step, double one,
                              bool flushes) {
    uint32_t bits = (uint32_t)nam_index(s) * step;
    float x;
    memcpy(&x, &bits, sizeof x);
    if (flushes && is_subnormal_pattern(bits)) return;
    if (!agrees(sqrtf(x), sqrt(x * one), flushes)) atomic_store(&wrong.ptr[LONE_ROOT], bits | (bits == 0));
}

static void rounds_every_float_correctly(void **state) {
    nam_vec(uint32_t) wrong = nam_vec_new(test_device, uint32_t, FORMS);
    bool flushes = nam_info(test_device)->flushes_subnormals;
    nam_flow *flow = nam_flow_begin(test_device);
    const struct {
        nam_space space;
        uint32_t step;
    } sweeps[] = {{nam_gpu_xy(65536, 65536), 1}, {nam_gpu_x(65536), 65536}, {nam_gpu_x(65536), 65521}};
    for (size_t i = !nam_info(test_device)->is_gpu; i < sizeof sweeps / sizeof *sweeps; i++) {
        nam_run(flow, try_floats, sweeps[i].space, wrong.slice_atomic, sweeps[i].step, 1, 0, flushes);
        nam_run(flow, try_lone_root, sweeps[i].space, wrong.slice_atomic, sweeps[i].step, 1, flushes);
    }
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
