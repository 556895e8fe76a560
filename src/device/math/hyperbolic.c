/* expm1, sinh, cosh and tanh, all from e^x - 1 as a pair, so that nothing is lost near zero. */
#include "kernels.h"

/* Beyond this, e^-x is nothing beside 1. */
#define LARGE R(PRECISION)

/* For arguments up to 2 * LARGE. */
INLINE pair less_one(exponential e) {
    real power = scale_within_range(1, e.n);
    pair sum = ordered_sum(power - 1, power * e.linear);
    return ordered_sum(sum.high, normal_fma(power, e.rest, sum.low));
}

INLINE pair plus(pair a, real b) {
    pair sum = exact_sum(a.high, b);
    return (pair){sum.high, sum.low + a.low};
}

/* Halving first, because the whole may overflow when the half does not. */
INLINE real round_half(exponential e) {
    e.n = (whole){e.n.value - 1, e.n.low_bits - 1};
    return round_exponential(e);
}

real F(expm1)(real x) {
    exponential e = exp_in_parts((pair){x, 0});
    return x < -LARGE ? -1 : x < LARGE ? keep_subnormal(x, COPYSIGN(less_one(e).high, x)) : round_exponential(e);
}

real F(sinh)(real x) {
    exponential e = exp_in_parts((pair){ABS(x), 0});
    pair excess = less_one(e);
    real size = ABS(x) < LARGE ? pair_add(excess, pair_divide(excess, plus(excess, 1))).high / 2 : round_half(e);
    return keep_subnormal(x, COPYSIGN(size, x));
}

real F(cosh)(real x) {
    exponential e = exp_in_parts((pair){ABS(x), 0});
    pair power = plus(less_one(e), 1);
    return ABS(x) < LARGE ? (power.high + (power.low + inverse(power.high))) / 2 : round_half(e);
}

real F(tanh)(real x) {
    pair excess = less_one(exp_in_parts((pair){2 * ABS(x), 0}));
    return keep_subnormal(x, COPYSIGN(ABS(x) > LARGE ? 1 : pair_round(pair_divide(excess, plus(excess, 2))), x));
}
