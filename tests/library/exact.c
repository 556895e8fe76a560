/* What must match a direct call bit for bit: division, sqrt, fma, the exact functions of <math.h>, complex arithmetic.
 */
#include "cells.h"
#include "hard_cases.h"

#include <complex.h>
#include <stdlib.h>

enum { CASES = 1 << 17, RESULTS = 12 };

typedef struct {
    real value[RESULTS];
} results;

NAM_TYPE(operands);
NAM_TYPE(results);

typedef void exact_nam(const nam_space *space, const operands *in, results *out);

NAM void arithmetic(const nam_space *space, const operands *in, results *out) {
    real x = in->x, y = in->y;
    *out = (results){{x / y, F(sqrt)(x), F(fma)(x, y, in->z), 1 / y, x / 3, x * y + in->z}};
}

NAM void rounding(const nam_space *space, const operands *in, results *out) {
    real x = in->x, small = F(fabs)(x) < R(1e18) ? x : 0, whole;
    real fraction = F(modf)(x, &whole);
    *out = (results){{F(round)(x), F(floor)(x), F(ceil)(x), F(trunc)(x), F(rint)(x), F(nearbyint)(x), fraction, whole,
                      (real)F(lround)(small), (real)F(llround)(small), (real)F(lrint)(small), (real)F(llrint)(small)}};
}

NAM void parts(const nam_space *space, const operands *in, results *out) {
    real x = in->x, y = in->y;
    int exponent, step = (int)(bits_of(in->z) % (5 * MAX_EXPONENT)) - 5 * MAX_EXPONENT / 2;
    real fraction = F(frexp)(x, &exponent);
    bool are_zeros = x == 0 && y == 0; /* C leaves their order open */
    *out =
        (results){{fraction, is_finite(x) ? (real)exponent : 0, F(ldexp)(x, step), F(scalbln)(x, step * 0x100000000L),
                   (real)F(ilogb)(x), F(logb)(x), F(nextafter)(x, y), F(fdim)(x, y), (real)fpclassify(x),
                   is_nan(y) ? 0 : F(copysign)(x, y), are_zeros || is_nan(x) ? 0 : F(fmax)(x, is_nan(y) ? R(NAN) : y),
                   PICK(__builtin_powif, __builtin_powi)(ABS(x) > R(0.01) && ABS(x) < 100 ? x : 2, step % 16)}};
}

NAM void remainders(const nam_space *space, const operands *in, results *out) {
    int quotient;
    real rest = F(remquo)(in->x, in->y, &quotient);
    *out = (results){{F(fmod)(in->x, in->y), rest, is_nan(rest) ? 0 : (real)(quotient % 8)}};
}

NAM void complex_arithmetic(const nam_space *space, const operands *in, results *out) {
    PICK(float, double) _Complex a = __builtin_complex(in->x, in->y), b = __builtin_complex(in->z, -in->x);
    PICK(float, double)
    _Complex product = a * b, quotient = a / b, reverse = F(conj)(b) / __builtin_complex(in->y, in->y);
    *out = (results){{F(creal)(product), F(cimag)(product), F(creal)(quotient), F(cimag)(quotient), F(creal)(reverse),
                      F(cimag)(reverse)}};
}

static operands inputs[CASES];
static results outputs[CASES];

static bool is_extreme(real x) { return is_regular(x) && abs(F(ilogb)(x)) > MAX_EXPONENT / 4; }
static bool has_extreme(operands in) { return is_extreme(in.x) || is_extreme(in.y) || is_extreme(in.z); }
static bool may_underflow(operands in) { return has_subnormal(in) || is_subnormal(in.x * in.y); }

/* `is_flushed` picks the operands for which a device that flushes subnormals may differ by more than a flushed result.
 */
static void compare(exact_nam *nam, bool (*is_flushed)(operands)) {
    bool flushes = nam_info(test_device)->flushes_subnormals;
    rng r = {11};
    for (size_t i = 0; i < CASES; i++) inputs[i] = hard_case(&r, i);
    RUN_CELLS(nam, operands, inputs, results, outputs, CASES);
    for (size_t i = 0; i < CASES; i++) {
        operands in = inputs[i];
        if (flushes && is_flushed(in)) continue;
        results expected;
        nam(NULL, &in, &expected);
        for (int k = 0; k < RESULTS; k++)
            if (!agrees(outputs[i].value[k], expected.value[k], flushes))
                fail_msg("result %d of %a, %a, %a is %a, not %a", k, in.x, in.y, in.z, outputs[i].value[k],
                         expected.value[k]);
    }
}

static void rounds_arithmetic_correctly(void **state) { compare(arithmetic, may_underflow); }
static void rounds_to_whole_numbers(void **state) { compare(rounding, has_subnormal); }
static void takes_numbers_apart(void **state) { compare(parts, has_subnormal); }
static void finds_remainders(void **state) { compare(remainders, has_subnormal); }
static void multiplies_and_divides_complex_numbers(void **state) { compare(complex_arithmetic, has_extreme); }

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rounds_arithmetic_correctly),
                                       cmocka_unit_test(rounds_to_whole_numbers), cmocka_unit_test(takes_numbers_apart),
                                       cmocka_unit_test(finds_remainders),
                                       cmocka_unit_test(multiplies_and_divides_complex_numbers)};
    return RUN_DEVICE_TESTS(tests);
}
