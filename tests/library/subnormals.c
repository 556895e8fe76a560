/* Subnormal operands and results match a direct call, beside _Float16 too, on each device that can keep them. */
#include "cells.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { CASES = 1 << 16, RESULTS = 16 };

typedef struct {
    float x, y, z;
} operands;

typedef struct {
    float value[RESULTS];
} results;

NAM_TYPE(operands);
NAM_TYPE(results);

typedef void operation(const nam_space *, const operands *, results *);

static uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* Few digits make exact results and ties common. */
static float near_power(rng *r, int exponent) {
    double digits = 1 + (double)(rng_next(r) >> 41 & -1u << rng_below(r, 2) * rng_below(r, 24)) * 0x1p-23;
    return (float)ldexp(rng_below(r, 2) ? digits : -digits, exponent);
}

static int tiny_exponent(rng *r) { return (int)rng_below(r, 32) - 152; }

/* Tiny operands, a tiny product, or a tiny quotient. */
static operands tiny_case(rng *r, size_t kind) {
    int first = (int)rng_below(r, 150) - 149, tiny = tiny_exponent(r);
    int second = kind == 0 ? tiny_exponent(r) : kind == 1 ? tiny - first : first - tiny;
    operands in = {near_power(r, kind ? first : tiny), near_power(r, second > 127 ? 127 : second), near_power(r, tiny)};
    if (kind == 3) in.y = near_power(r, (int)rng_below(r, 277) - 149), in.x = in.z;
    if (!rng_below(r, 8)) in.z = -in.x * in.y;
    return in;
}

static void compare(operation *nam) {
    static operands inputs[CASES];
    static results outputs[CASES];
    if (nam_info(test_device)->flushes_subnormals) skip();
    rng r = {5};
    for (size_t i = 0; i < CASES; i++) inputs[i] = tiny_case(&r, i % 4);
    RUN_CELLS(nam, operands, inputs, results, outputs, CASES);
    for (size_t i = 0; i < CASES; i++) {
        results expected = {{0}};
        nam(NULL, &inputs[i], &expected);
        for (int k = 0; k < RESULTS; k++) {
            float got = outputs[i].value[k], wanted = expected.value[k];
            if (bits_of(got) != bits_of(wanted) && !(isnan(got) && isnan(wanted)))
                fail_msg("result %d of %a, %a, %a is %a, not %a", k, inputs[i].x, inputs[i].y, inputs[i].z, got,
                         wanted);
        }
    }
}

#define MATCHES(name, ...)                                                             \
    static NAM void name##_nam(const nam_space *s, const operands *in, results *out) { \
        __attribute__((unused)) float x = in->x, y = in->y, z = in->z;                 \
        *out = (results){{__VA_ARGS__}};                                               \
    }                                                                                  \
    static void name(void **state) { compare(name##_nam); }

MATCHES(arithmetic, x + z, x - z, x *y, x / y, z / x, 1 / y, x / 3, sqrtf(fabsf(x)), 1 / sqrtf(fabsf(x)), x *y + z)
MATCHES(fused, fmaf(x, y, z), fmaf(x, 0.5f, z), fmaf(x, x, z), fmaf(x, y, 0), fmaf(0x1.8p-75f, 0x1.8p-70f, z))
MATCHES(fused_beside_its_product, fmaf(x, y, -(x *y)), fmaf(x, y, z), x *y)
MATCHES(comparisons, x < z, x == z, x > 0, x != 0, x ? fmaxf(x, z) : 0, x ? fminf(x, z) : 0, (float)fpclassify(x))
MATCHES(conversions, (float)((double)x *y), (float)((double)x * 0x1p100), (bool)x, ceilf(x), floorf(x), (float)(int)x,
        ldexpf(y, -140), (float)((double)(float)(x * 1.1) * 0x1p100), (float)ilogbf(x))
MATCHES(beside_half_precision, (_Float16)x, (_Float16)(x * 0x1p120f), x / y, x *y, fmaf(x, y, z), x / 0x1p-100f,
        sqrtf(fabsf(x)))

/* So many divisors choose another form of division, and of the module. */
#define QUOTIENTS(k) x / (y * k), z / (x * k), y / (z * k)
MATCHES(many_divisions, x / y, QUOTIENTS(3), QUOTIENTS(0.5f), QUOTIENTS(0x1p-100f), QUOTIENTS(0x1p100f),
        z / sqrtf(fabsf(x)), 1 / y + x / z, x / (y - y) + x * y)

static NAM void add_tiny(const nam_space *s, _Atomic float *sum) { *sum += (float)s->x * 0x1p-149f; }

static void atomic_sums(void **state) {
    float got;
    if (nam_info(test_device)->flushes_subnormals) skip();
    nam_vec(float) sum = nam_vec_new(test_device, float, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, add_tiny, nam_gpu_x(1000), sum.atomic);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(sum, &got));
    assert_int_equal(bits_of(got), 999 * 1000 / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic),     cmocka_unit_test(fused),       cmocka_unit_test(fused_beside_its_product),
        cmocka_unit_test(comparisons),    cmocka_unit_test(conversions), cmocka_unit_test(beside_half_precision),
        cmocka_unit_test(many_divisions), cmocka_unit_test(atomic_sums)};
    return RUN_DEVICE_TESTS(tests);
}
