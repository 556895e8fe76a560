/* The inexact functions of <math.h> against MPFR: Annex F's special values, and a seeded sample of each one's domain.
 *
 * With a number of samples as its argument, the program prints the table of docs/accuracy.md instead. */
#include "cells.h"
#include "fused_fma.h"
#include "samples.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <mpfr.h>

NAM_TYPE(operands);
NAM_TYPE_ALIAS(real, PICK(float, double));

/* The name, its arity, the interval of most interest, our bound in ULP, and the one that CUDA documents. */
#define FUNCTIONS(X)                                                 \
    X(exp, 1, -LN_MAX * 1.2, LN_MAX, 2, PICK(2, 1))                  \
    X(exp2, 1, -MAX_EXPONENT * 1.2, MAX_EXPONENT + 2, 2, PICK(2, 1)) \
    X(exp10, 1, -LN_MAX * 0.53, LN_MAX * 0.44, 2, PICK(2, 1))        \
    X(expm1, 1, -40, LN_MAX, 2, 1)                                   \
    X(log, 1, 0, 4, 2, 1)                                            \
    X(log2, 1, 0, 4, 2, 1)                                           \
    X(log10, 1, 0, 4, 2, PICK(2, 1))                                 \
    X(log1p, 1, -1, 2, 2, 1)                                         \
    X(pow, 2, 0, 4, 2, PICK(4, 2))                                   \
    X(sin, 1, -1e5, 1e5, 2, 2)                                       \
    X(cos, 1, -1e5, 1e5, 2, 2)                                       \
    X(tan, 1, -1e5, 1e5, 2, PICK(4, 2))                              \
    X(asin, 1, -1, 1, 2, 2)                                          \
    X(acos, 1, -1, 1, 2, 2)                                          \
    X(atan, 1, -4, 4, 2, 2)                                          \
    X(atan2, 2, -4, 4, 2, PICK(3, 2))                                \
    X(sinh, 1, -LN_MAX, LN_MAX, 2, PICK(3, 2))                       \
    X(cosh, 1, -LN_MAX, LN_MAX, 2, PICK(2, 1))                       \
    X(tanh, 1, -20, 20, 2, PICK(2, 1))                               \
    X(asinh, 1, -4, 4, 2, 3)                                         \
    X(acosh, 1, 1, 3, 2, PICK(4, 3))                                 \
    X(atanh, 1, -1, 1, 2, PICK(3, 2))                                \
    X(cbrt, 1, -8, 8, 1, 1)                                          \
    X(hypot, 2, -4, 4, 2, PICK(3, 2))                                \
    X(erf, 1, -6, 6, 2, 2)                                           \
    X(erfc, 1, -2, PICK(10.5, 28), 4, PICK(4, 5))                    \
    X(lgamma, 1, -40, 40, 4, PICK(6, 4))                             \
    X(tgamma, 1, PICK(-45, -190), PICK(36, 173), 4, PICK(5, 10))

#define LN_MAX PICK(90.0, 711.0) /* a little past where exp and cosh overflow */

#define ARGUMENTS_1(x, y) x
#define ARGUMENTS_2(x, y) x, y

static int mpfr_log_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_lgamma(result, &(int){0}, x, mode);
}
#define mpfr_lgamma mpfr_log_gamma
#define mpfr_tgamma mpfr_gamma

#define DEFINE(name, arity, ...)                                                 \
    NAM void nam_##name(const nam_space *space, const operands *in, real *out) { \
        *out = F(name)(ARGUMENTS_##arity(in->x, in->y));                         \
    }                                                                            \
    static void true_##name(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y) {     \
        (mpfr_##name)(result, ARGUMENTS_##arity(x, y), MPFR_RNDN);               \
    }
FUNCTIONS(DEFINE)

typedef struct {
    const char *name;
    void (*nam)(const nam_space *space, const operands *in, real *out);
    void (*truth)(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y);
    int arity;
    double low, high, bound, cuda_bound;
} function;

#define DESCRIBE(name, ...) {#name PICK("f", ""), nam_##name, true_##name, __VA_ARGS__},
static const function functions[] = {FUNCTIONS(DESCRIBE)};

static real sample(const function *f, rng *r, size_t i) {
    switch (i % 8) {
    case 0: return any_real(r);
    case 1: return scaled_real(r, -PRECISION - 4, PRECISION + 4);
    case 2: return scaled_real(r, -4, 3);
    case 3: return 1 + scaled_real(r, -PRECISION, -1);
    case 4: return neighbour(r, (real)((double)(1 + rng_below(r, (uint64_t)1 << rng_below(r, 44))) * M_PI_2), 1);
    case 5: return uniform_real(r, -2, 2);
    default: return uniform_real(r, f->low, f->high);
    }
}

static operands sample_operands(const function *f, rng *r, size_t i) {
    if (i < (f->arity == 1 ? SPECIALS : SPECIALS * SPECIALS))
        return (operands){special_operands(i).x, special_operands(i).y, 0};
    operands in = {sample(f, r, i), f->arity == 1 ? 0 : sample(f, r, i / 8), 0};
    if (f->nam == nam_pow && i / 64 % 2 && is_regular(in.x)) { /* a result anywhere in the range */
        double rough_log2 = fabs(fabs(in.x) - 1) < 0.5 ? (fabs(in.x) - 1) * M_LOG2E : F(ilogb)(in.x) + 0.5;
        in.y = (real)(uniform_real(r, -MAX_EXPONENT, MAX_EXPONENT) / rough_log2);
        if (in.x < 0) in.y = F(rint)(in.y);
    }
    return in;
}

/* lgamma has zeros between its poles, near which only the absolute error is small. CUDA leaves out the same range. */
static bool is_near_zeros(const function *f, real x) {
    return f->nam == nam_lgamma && x < -2 && x > PICK(-10.001, -23.0001);
}

/* In units of the true result's last place, or of `least_size`'s if that is larger. Infinite for a wrong special value.
 */
static double error_of(real got, mpfr_ptr truth, double least_size) {
    real rounded = PICK(mpfr_get_flt, mpfr_get_d)(truth, MPFR_RNDN);
    if (agrees(got, rounded, false) && !is_regular(got)) return 0;
    if (!mpfr_regular_p(truth) || !is_finite(got) || (got == 0 && sign_of(got) != sign_of(rounded))) return INFINITY;
    long exponent = mpfr_get_exp(truth) - 1;
    if (exponent > MAX_EXPONENT) return INFINITY;
    if (exponent < ilogb(least_size)) exponent = ilogb(least_size);
    mpfr_sub_d(truth, truth, got, MPFR_RNDN);
    mpfr_mul_2si(truth, truth, FRACTION_BITS - exponent, MPFR_RNDN);
    return fabs(mpfr_get_d(truth, MPFR_RNDN));
}

typedef struct {
    double error;
    operands in;
    real got;
} worst_case;

/* Of the results in the normal range, which every device must agree on. */
static uint64_t digest;

static worst_case measure(const function *f, size_t count) {
    operands *inputs = test_malloc(count * sizeof *inputs);
    real *outputs = test_malloc(count * sizeof *outputs);
    rng r = {3};
    for (size_t i = 0; i < count; i++) inputs[i] = sample_operands(f, &r, i);
    RUN_CELLS(f->nam, operands, inputs, real, outputs, count);

    bool flushes = nam_info(test_device)->flushes_subnormals;
    mpfr_t x, y, truth;
    mpfr_inits2(PRECISION + 11, x, y, truth, (mpfr_ptr)NULL);
    worst_case worst = {0};
    for (size_t i = 0; i < count; i++) {
        operands in = inputs[i];
        real got = outputs[i];
        mpfr_set_d(x, in.x, MPFR_RNDN);
        mpfr_set_d(y, in.y, MPFR_RNDN);
        f->truth(truth, x, y);
        bool is_tiny = fabs(mpfr_get_d(truth, MPFR_RNDN)) < REAL_MIN * 1.000001;
        if (!has_subnormal(in) && !is_tiny && !is_nan(got)) digest = rng_next(&(rng){digest ^ bits_of(got)});
        if (flushes && (has_subnormal(in) || (is_tiny && mpfr_regular_p(truth) && got == 0))) continue;
        double error = error_of(got, truth, is_near_zeros(f, in.x) ? 4 : REAL_MIN);
        if (error > worst.error) worst = (worst_case){error, in, got};
    }
    mpfr_clears(x, y, truth, (mpfr_ptr)NULL);
    test_free(inputs);
    test_free(outputs);
    return worst;
}

static void check_bounds(bool of_common) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const function *f = &functions[i];
        if ((f->nam == nam_exp || f->nam == nam_sin || f->nam == nam_asin) != of_common) continue;
        worst_case worst = measure(f, 4000);
        if (worst.error > f->bound)
            fail_msg("%s(%a, %a) is %a: %.2f ULP", f->name, worst.in.x, worst.in.y, worst.got, worst.error);
    }
}

static void common_functions_are_within_their_bounds(void **state) { check_bounds(true); }

static void the_rest_are_within_their_bounds(void **state) {
    skip_without_fused_fma();
    check_bounds(false);
}

enum { MOST_EXACT = 1024 };

static void check_exact(void (*nam)(const nam_space *, const operands *, real *), const operands *cases, size_t count) {
    real outputs[MOST_EXACT];
    RUN_CELLS(nam, operands, cases, real, outputs, count);
    for (size_t i = 0; i < count; i++)
        if (outputs[i] != cases[i].z)
            fail_msg("%a, %a gives %a, not %a", cases[i].x, cases[i].y, outputs[i], cases[i].z);
}

/* Programs truncate such results to integers. */
static void whole_results_are_exact(void **state) {
    skip_without_fused_fma();
    operands powers[MOST_EXACT], logarithms[MOST_EXACT], factorials[MOST_EXACT];
    size_t power_count = 0, logarithm_count = 0, factorial_count = 0;
    for (int base = -20; base <= 20; base++)
        for (int64_t n = 0, power = 1; abs(base) > 1 && labs(power) < (int64_t)HIDDEN_BIT; n++, power *= base) {
            powers[power_count++] = (operands){(real)base, (real)n, (real)power};
            if (base == 10) logarithms[logarithm_count++] = (operands){(real)power, 0, (real)n};
        }
    for (int64_t n = 1, factorial = 1; factorial < (int64_t)HIDDEN_BIT; factorial *= n++)
        factorials[factorial_count++] = (operands){(real)n, 0, (real)factorial};
    check_exact(nam_pow, powers, power_count);
    check_exact(nam_log10, logarithms, logarithm_count);
    check_exact(nam_tgamma, factorials, factorial_count);
}

static int print_table(size_t count) {
    void *state;
    if (open_test_device(&state)) return 1;
    bool passed = true;
    printf("| function | worst ULP | at | CUDA's bound |\n|---|---|---|---|\n");
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const function *f = &functions[i];
        worst_case worst = measure(f, count);
        printf("| `%s` | %.2f | %.*g", f->name, worst.error, PICK(9, 17), worst.in.x);
        if (f->arity == 2) printf(", %.*g", PICK(9, 17), worst.in.y);
        printf(" | %g |\n", f->cuda_bound);
        passed &= worst.error <= f->bound;
    }
    printf("\n%zu samples each on %s; digest %016" PRIx64 ".\n", count, nam_info(test_device)->name, digest);
    return close_test_device(&state) || !passed;
}

int main(int argc, char **argv) {
    if (argc > 1) return print_table(strtoul(argv[1], NULL, 10));
    const struct CMUnitTest tests[] = {cmocka_unit_test(common_functions_are_within_their_bounds),
                                       cmocka_unit_test(the_rest_are_within_their_bounds),
                                       cmocka_unit_test(whole_results_are_exact)};
    return RUN_DEVICE_TESTS(tests);
}
