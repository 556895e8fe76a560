/* Several branches around rare cases in one nam, which namcc merges: each cell takes its own mix of them. */
#include "cells.h"

#include <math.h>
#include <string.h>

enum { CASES = 1 << 14, RESULTS = 6 };

typedef struct {
    float x, y, z;
} operands;

typedef struct {
    float value[RESULTS];
} results;

NAM_TYPE(operands);
NAM_TYPE(results);

typedef void operation(const nam_space *, const operands *, results *);

static operands inputs[CASES];

/* No quotient or product of two is subnormal, which some devices flush. */
static float sample(rng *r) {
    static const float rare[] = {0, -0.0f, INFINITY, -INFINITY, NAN, -1, 88.5f, -200, 1000};
    return rng_below(r, 4) ? (float)(0.5 + 4 * rng_unit(r)) : rare[rng_below(r, sizeof rare / sizeof *rare)];
}

static void run(operation *nam, results *outputs) {
    rng r = {3};
    for (size_t i = 0; i < CASES; i++) inputs[i] = (operands){sample(&r), sample(&r), sample(&r)};
    RUN_CELLS(nam, operands, inputs, results, outputs, CASES);
}

static void expect(size_t i, int k, float got, float wanted) {
    if (memcmp(&got, &wanted, sizeof got) != 0 && !(isnan(got) && isnan(wanted)))
        fail_msg("result %d of %a, %a, %a is %a, not %a", k, inputs[i].x, inputs[i].y, inputs[i].z, got, wanted);
}

static void compare(operation *nam) {
    static results outputs[CASES];
    run(nam, outputs);
    for (size_t i = 0; i < CASES; i++) {
        results expected;
        nam(NULL, &inputs[i], &expected);
        for (int k = 0; k < RESULTS; k++) expect(i, k, outputs[i].value[k], expected.value[k]);
    }
}

#define DEFINE(name, ...)                                                        \
    static NAM void name(const nam_space *s, const operands *in, results *out) { \
        __attribute__((unused)) float x = in->x, y = in->y, z = in->z;           \
        *out = (results){{__VA_ARGS__}};                                         \
    }

#define MATCHES(name, ...)          \
    DEFINE(name##_nam, __VA_ARGS__) \
    static void name(void **state) { compare(name##_nam); }

/* Guards of the program's own: with work on both sides, and with a further branch on the rare one. */
static float fold(float x, float y) {
    if (__builtin_expect(x > 0 && x < 4, 1)) return x * y + 1;
    return x < 0 ? (x * x + y) * (y - 3) * x : floorf(x * y + 7) * (x - y);
}

static float repair(float x, float y) { return __builtin_expect(isnan(x), 0) ? (y * y + 3) * (y - 5) * (y + 2) : x; }

MATCHES(independent, x / y, y / z, sqrtf(x), z / x, 1 / fabsf(y), sqrtf(z))
MATCHES(dependent, x / y / z, sqrtf(x / y), z / sqrtf(y), sqrtf(x) / (y / z), 1 / x, y / 3)
MATCHES(written_by_hand, fold(x, y), repair(y, z), fold(z, x), fold(fold(x, y), z), repair(x / z, y), fold(y, x / z))

/* A guard whose rare side has an effect must stay where it is. */
static NAM void storing_nam(const nam_space *s, const operands *in, results *out) {
    float x = in->x, y = in->y, z = in->z;
    *out = (results){{x / y}};
    if (__builtin_expect(!(z > 0), 0)) out->value[0] = 7, out->value[1] = y / z;
    out->value[2] = sqrtf(z) + out->value[0];
}

static void beside_an_effect(void **state) { compare(storing_nam); }

DEFINE(together, expf(x), logf(y), expf(z), logf(x))
DEFINE(first_alone, expf(x))
DEFINE(second_alone, logf(y))
DEFINE(third_alone, expf(z))
DEFINE(fourth_alone, logf(x))

/* The host's libm rounds otherwise, so the reference is a nam with one call. */
static void of_the_library(void **state) {
    static operation *const alone[] = {first_alone, second_alone, third_alone, fourth_alone};
    static results outputs[CASES], expected[CASES];
    run(together, outputs);
    for (int k = 0; k < 4; k++) {
        run(alone[k], expected);
        for (size_t i = 0; i < CASES; i++) expect(i, k, outputs[i].value[k], expected[i].value[0]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(independent), cmocka_unit_test(dependent),
                                       cmocka_unit_test(written_by_hand), cmocka_unit_test(beside_an_effect),
                                       cmocka_unit_test(of_the_library)};
    return RUN_DEVICE_TESTS(tests);
}
