/* What need only be close to a direct call: NAM_FAST's functions, and those of <complex.h>. */
#include "cells.h"
#include "fused_fma.h"
#include "samples.h"

#include <complex.h>

enum { CASES = 2000, RESULTS = 15 };

typedef struct {
    PICK(float, double) _Complex value[RESULTS];
} results;

NAM_TYPE(operands);
NAM_TYPE(results);

typedef void approximate_nam(const nam_space *space, const operands *in, results *out);

NAM_FAST void fast(const nam_space *space, const operands *in, results *out) {
    float x = (float)in->x, size = fabsf((float)in->y) + 0.01f, s, c;
    sincosf(x, &s, &c);
    *out = (results){{expf(x), exp2f(x), exp10f(x), logf(size), log2f(size), log10f(size), powf(size, x), sinf(x),
                      cosf(x), tanf(x / 3), s, c, tanhf(x), erff(x), erfcf(x)}};
}

NAM void roots_and_logarithms(const nam_space *space, const operands *in, results *out) {
    PICK(float, double) _Complex z = __builtin_complex(in->x, in->y);
    *out = (results){{F(cabs)(z), F(carg)(z), F(cproj)(z), F(csqrt)(z), F(clog)(z), F(cexp)(z)}};
}

NAM void powers(const nam_space *space, const operands *in, results *out) {
    *out = (results){{F(cpow)(__builtin_complex(in->x, in->y), __builtin_complex(in->z / 3, R(0.25)))}};
}

NAM void circular(const nam_space *space, const operands *in, results *out) {
    PICK(float, double) _Complex z = __builtin_complex(in->x, in->y);
    *out = (results){{F(csin)(z), F(ccos)(z), F(ctan)(z)}}; /* by way of csinh, ccosh and ctanh */
}

/* The signs of zeros and infinities beside a NaN are open in Annex G, so only the kind of value counts there. */
static bool is_close(real got, real expected, double tolerance, bool ignores_sign) {
    if (ignores_sign) got = ABS(got), expected = ABS(expected);
    return is_finite(expected) ? fabs((double)got - expected) <= tolerance : agrees(got, expected, false);
}

/* The tolerance is relative to the result's modulus, or to `least_size` if that is larger. */
static void compare(approximate_nam *nam, double tolerance, double least_size, bool with_specials) {
    if (nam != fast) skip_without_fused_fma();
    static operands inputs[CASES];
    static results outputs[CASES];
    rng r = {5};
    for (size_t i = 0; i < CASES; i++) {
        inputs[i] = (operands){uniform_real(&r, -3, 3), uniform_real(&r, -3, 3), uniform_real(&r, -3, 3)};
        operands special = special_operands(i);
        if (with_specials && i < SPECIALS * SPECIALS && !has_subnormal(special)) inputs[i] = special;
    }
    RUN_CELLS(nam, operands, inputs, results, outputs, CASES);
    for (size_t i = 0; i < CASES; i++) {
        operands in = inputs[i];
        results direct;
        nam(NULL, &in, &direct);
        for (int k = 0; k < RESULTS; k++) {
            double _Complex got = outputs[i].value[k], expected = direct.value[k];
            real x = (real)creal(expected), y = (real)cimag(expected);
            double size = fmax(fmax(is_finite(x) ? ABS(x) : 0, is_finite(y) ? ABS(y) : 0), least_size);
            bool ignores_sign = is_nan(x) || is_nan(y);
            if (!is_close((real)creal(got), x, tolerance * size, ignores_sign) ||
                !is_close((real)cimag(got), y, tolerance * size, ignores_sign))
                fail_msg("result %d of %a, %a is %a, %a, not %a, %a", k, in.x, in.y, creal(got), cimag(got), x, y);
        }
    }
}

#define EPSILON PICK(FLT_EPSILON, DBL_EPSILON)

/* Vulkan allows sin and cos an absolute error of 2^-11. */
static void fast_functions(void **state) { compare(fast, 0x1p-9, 1, false); }
static void complex_roots_and_logarithms(void **state) {
    compare(roots_and_logarithms, 6 * EPSILON, REAL_MIN / EPSILON, true);
}
static void complex_powers(void **state) { compare(powers, 12 * EPSILON, 0, false); }
static void complex_circular_functions(void **state) { compare(circular, 8 * EPSILON, REAL_MIN / EPSILON, true); }

NAM_FAST void whole_powers(const nam_space *space, const operands *in, results *out) {
    *out = (results){{powf((float)in->x, (float)in->y)}};
}

static void fast_powers_keep_signs_and_special_cases(void **state) {
    static const float bases[] = {-3, -1, -0.5f, 0, 1, 2}, exponents[] = {0, 1, 2, 3, -3, 0.5f};
    enum { PAIRS = COUNT_OF(bases) * COUNT_OF(exponents) };
    operands pairs[PAIRS];
    results got[PAIRS];
    for (size_t i = 0; i < PAIRS; i++)
        pairs[i] = (operands){bases[i % COUNT_OF(bases)], exponents[i / COUNT_OF(bases)], 0};
    RUN_CELLS(whole_powers, operands, pairs, results, got, PAIRS);
    for (size_t i = 0; i < PAIRS; i++) {
        double expected = pow(pairs[i].x, pairs[i].y), value = got[i].value[0];
        bool is_close = value == expected || fabs(value / expected - 1) < 1e-5 || (isnan(value) && isnan(expected));
        if (!is_close) fail_msg("powf(%g, %g) is %g", pairs[i].x, pairs[i].y, value);
    }
}

/* namcc pairs the first two calls. It cannot tell that the others have one angle too. */
NAM void sines(const nam_space *space, const operands *in, results *out) {
    real c = F(cos)(in->x), s = F(sin)(in->x);
    *out = (results){{c, s, F(cos)(in->y), F(sin)(in->z)}};
}

static void a_sine_keeps_its_bits_beside_a_cosine(void **state) {
    static operands angles[CASES];
    static results got[CASES];
    rng r = {6};
    for (size_t i = 0; i < CASES; i++) {
        real x = i < SPECIALS ? special_operands(i).x : F(ldexp)(uniform_real(&r, -1, 1), (int)(i % 120) - 20);
        angles[i] = (operands){x, x, x};
    }
    RUN_CELLS(sines, operands, angles, results, got, CASES);
    for (size_t i = 0; i < CASES; i++)
        for (int k = 0; k < 2; k++)
            assert_true(agrees((real)creal(got[i].value[k]), (real)creal(got[i].value[k + 2]), false));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(fast_powers_keep_signs_and_special_cases),
                                       cmocka_unit_test(a_sine_keeps_its_bits_beside_a_cosine),
                                       cmocka_unit_test(fast_functions),
                                       cmocka_unit_test(complex_roots_and_logarithms),
                                       cmocka_unit_test(complex_powers),
                                       cmocka_unit_test(complex_circular_functions)};
    return RUN_DEVICE_TESTS(tests);
}
