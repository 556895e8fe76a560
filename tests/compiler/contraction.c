/* Under -ffp-contract=on, a device fuses the operations that the host does: those of one expression, in a function
 * whose target has the instruction. */
#include "oracle.h"

#include <math.h>
#include <string.h>

#ifdef __x86_64__
#define WITH_FMA __attribute__((target("fma")))
#define HAS_FMA __builtin_cpu_supports("fma")
#else
#define WITH_FMA
#define HAS_FMA true
#endif

static float factor(uint64_t bits) { return 1 + (float)(bits >> 41) * 0x1p-23f; }

static uint64_t bits_of(float a, float b) {
    uint64_t bits;
    memcpy(&bits, (float[]){a, b}, sizeof bits);
    return bits;
}

static WITH_FMA uint64_t fused(float a, float b) {
    float product = a * b, apart = product - a;
    return bits_of(a * b - product, apart) ^ bits_of(a * a - b * b, 1 - a * b);
}

static WITH_FMA uint64_t kept_apart(float a, float b) {
#pragma STDC FP_CONTRACT OFF
    return bits_of(a * b - a, a * a - b * b);
}

static WITH_FMA double fused_doubles(double a, double b) { return (a * b - a) * 0x1p53; }

AGREES(within_an_expression) { return fused(factor(mix(x, 1)), factor(mix(x, 2))); }
AGREES(not_against_the_pragma) { return kept_apart(factor(mix(x, 1)), factor(mix(x, 2))); }
AGREES(doubles) { return (uint64_t)fused_doubles(factor(mix(x, 1)) / 3.0, 1 + factor(mix(x, 2)) / 7.0); }

AGREES(as_the_files_own_target_does) {
    float a = factor(mix(x, 1)), b = factor(mix(x, 2));
    return bits_of(a * b - a, a * a - b * b);
}

static WITH_FMA float rounding_error(float a) {
    float product = a * a;
    return a * a - product;
}

static void the_host_does_fuse(void **state) {
    volatile float a = 1 + 0x1p-23f;
    assert_true(rounding_error(a) == 0x1p-46f);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_host_does_fuse), cmocka_unit_test(within_an_expression),
                                       cmocka_unit_test(not_against_the_pragma), cmocka_unit_test(doubles),
                                       cmocka_unit_test(as_the_files_own_target_does)};
    return HAS_FMA ? RUN_DEVICE_TESTS(tests) : 0;
}
