/* The device's exact division, square root and fma, compiled for the host and run on a model of the worst hardware that
 * Vulkan allows: estimates off by as much as it permits, with and without flushing. Lavapipe's own instructions are
 * exact, so it cannot show whether the corrections suffice. An argument sets the number of cases. */
#include "device/intrinsics.h"
#include "device/math/exact.h"
#include "hard_cases.h"

#include <stdlib.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static uint32_t traits;
static rng noise = {1};
static size_t cases = 400000;

/* Flushes subnormal operands and results. */
static void set_flushing(bool flushes) {
#if defined(__x86_64__)
    _mm_setcsr(flushes ? _mm_getcsr() | 0x8040 : _mm_getcsr() & ~0x8040u);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)flushes << 24));
#else
    if (flushes) skip();
#endif
}

/* Off by up to `places` of a float's last place, which is all that Vulkan promises for doubles too. */
static real estimate(long double exact, double places) {
    real rounded = (real)exact;
    if (!is_regular(rounded)) return rounded;
    if (REAL_BITS == 64 && rng_below(&noise, 2)) return rounded;
    long double reach = ldexpl(places, ilogbl(exact) - (FLT_MANT_DIG - 1));
    real result = (real)(exact + reach * (2 * rng_unit(&noise) - 1));
    return fabsl(result - exact) <= reach ? result : rounded;
}

uint32_t __nam_traits(void) { return traits; }
real F(__nam_native_div)(real a, real b) { return estimate((long double)a / b, 2.5); }
real F(__nam_native_sqrt)(real x) { return estimate(sqrtl(x), 3); }
real F(__nam_native_rsqrt)(real x) { return estimate(1 / sqrtl(x), 2); }
float __nam_native_dotf(float a, float b, float c) { return fmaf(a, b, c); }
uint32_t __nam_native_zero(void) { return 0; }
real F(__nam_native_fma)(real a, real b, real c) { return traits ? F(fma)(a, b, c) : a * b + c; }

static void check(uint32_t device_traits, bool flushes) {
    traits = device_traits;
    rng r = {7};
    for (size_t i = 0; i < cases; i++) {
        operands in = hard_case(&r, i);
        if (flushes && has_subnormal(in)) continue;
        volatile operands given = in;
        set_flushing(flushes);
        volatile real got[] = {F(__nam_div)(given.x, given.y), F(__nam_sqrt)(given.x),
                               F(__nam_fma)(given.x, given.y, given.z)};
        set_flushing(false);
        real expected[] = {given.x / given.y, F(sqrt)(given.x), F(fma)(given.x, given.y, given.z)};
        for (int k = 0; k < 3; k++)
            if (!agrees(got[k], expected[k], flushes))
                fail_msg("%s of %a, %a, %a is %a, not %a", (const char *[]){"/", "sqrt", "fma"}[k], in.x, in.y, in.z,
                         got[k], expected[k]);
    }
}

enum { FUSED = NAM_TRAIT_FUSED_FMA32 | NAM_TRAIT_FUSED_FMA64 };

static void with_fused_fma(void **state) { check(FUSED, false); }
static void with_fused_fma_and_flushing(void **state) { check(FUSED, true); }
static void with_no_trait(void **state) { check(0, false); }
static void with_no_trait_and_flushing(void **state) { check(0, true); }

int main(int argc, char **argv) {
    if (argc > 1) cases = strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(with_fused_fma), cmocka_unit_test(with_fused_fma_and_flushing),
                                       cmocka_unit_test(with_no_trait), cmocka_unit_test(with_no_trait_and_flushing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
