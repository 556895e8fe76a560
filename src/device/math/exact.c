/* Division, square root and fma, correctly rounded on any device.
 *
 * Each has three forms: the device's own instruction where a trait vouches for it; a few fused multiply-adds on the
 * device's estimate, with a test that rejects whatever they might get wrong; and integer arithmetic for the rest.
 * Nothing here may use `/`, SQRT or FMA on reals, which would come back to this file. */
#include "exact.h"

#include "device/intrinsics.h"

#define native_fma F(__nam_native_fma)
#define ALWAYS_INLINE __attribute__((always_inline)) inline

INLINE bool has_fused_fma(void) { return __nam_traits() & PICK(NAM_TRAIT_FUSED_FMA32, NAM_TRAIT_FUSED_FMA64); }
INLINE bool has_exact_division(void) { return __nam_traits() & PICK(NAM_TRAIT_EXACT_DIV32, NAM_TRAIT_EXACT_DIV64); }

/* From here up, a residual large enough to change a result is a normal number, so flushing does no harm. */
#define SAFE_RESIDUAL power_of_two(MIN_EXPONENT + PRECISION + 2)

/* Vulkan promises doubles no more than a float's accuracy, so their estimates get a cubic step first. */
enum { NEEDS_CUBIC_STEP = REAL_BITS == 64 };

/* Where an operand is zero, infinite or NaN. */
INLINE real divide_irregular(real a, real b) {
    word sign = sign_of(a) ^ sign_of(b), top = magnitude_of(a), bottom = magnitude_of(b);
    if (top == bottom || top > INFINITY_BITS || bottom > INFINITY_BITS) return R(NAN);
    return from_bits(top > bottom ? sign | INFINITY_BITS : sign);
}

SLOW_PATH real divide_by_bits(real a, real b) {
    if (!is_regular(a) || !is_regular(b)) return divide_irregular(a, b);
    word sign = sign_of(a) ^ sign_of(b);
    unpacked x = unpack(a), y = unpack(b);
    bool is_smaller = x.significand < y.significand;
    word rest = x.significand << is_smaller, quotient = 0;
    while (quotient < HIDDEN_BIT << 1) {
        bool fits = rest >= y.significand;
        quotient = quotient << 1 | fits;
        rest = (fits ? rest - y.significand : rest) << 1;
    }
    return round_to_real(sign, x.exponent - y.exponent - is_smaller, quotient << (GUARD_BITS - 1) | (rest != 0));
}

/* 1/b within half a place and a trace. The quotient's last step needs it correctly rounded only where b's significand
 * is nearly all ones. There 1/b lies just above a midpoint and Newton's step lands just below, hence the bias. */
INLINE real reciprocal(real b) {
    real r = F(__nam_native_div)(1, b);
    if (NEEDS_CUBIC_STEP) {
        real e = native_fma(-b, r, 1);
        r = native_fma(r, native_fma(e, e, e), r);
    }
    return native_fma(r, native_fma(-b, r, 1) + power_of_two(7 - 2 * PRECISION), r);
}

#if REAL_BITS == 32
/* With NVIDIA's estimates the steps need few margins, and the rare cases need no loop: so little code stands beside
 * each division. Its native_fma and its estimate of a root flush subnormals. Each negation costs an instruction. */

INLINE bool has_nvidia_estimates(void) { return __nam_traits() & NAM_TRAIT_NVIDIA_ESTIMATES; }
INLINE bool has_fused_dot(void) { return __nam_traits() & NAM_TRAIT_FUSED_DOT; }

/* The same number, but the driver cannot tell where it comes from. */
INLINE float hidden(float x) { return from_bits(bits_of(x) | __nam_native_zero()); }

/* The steps of divide_anywhere. The driver's own estimate of 1/b takes four more instructions, to scale subnormals. The
 * result is zero or NaN where b is too large or too small for this. */
INLINE float quick_quotient(float a, float b, bool is_positive) {
    float root = __nam_native_rsqrtf(ABS(b));
    float r = root * (is_positive ? root : from_bits(bits_of(root) | sign_of(b)));
    r = native_fma(r, native_fma(-b, r, 1) + power_of_two(7 - 2 * PRECISION), r);
    float q = a * r;
    return native_fma(native_fma(-b, q, a), r, q);
}

INLINE bool is_right_quotient(float a, float quick) {
    bool is_safe = ABS(a) >= SAFE_RESIDUAL;
    is_safe &= ABS(quick) >= power_of_two(MIN_EXPONENT + 1);
    return is_safe;
}

/* Between 1 and 2. */
INLINE float significand_of(unpacked x) { return from_bits(x.significand + bits_of(1) - HIDDEN_BIT); }

/* The sign of the remainder says which way the quotient was rounded, so that a subnormal one is rounded only once. */
SLOW_PATH float divide_scaled(float a, float b) {
    if (!is_regular(a) || !is_regular(b)) return divide_irregular(a, b);
    unpacked x = unpack(a), y = unpack(b);
    float top = significand_of(x), bottom = significand_of(y), q = quick_quotient(top, bottom, true);
    float rest = native_fma(-bottom, q, top);
    word significand = (((bits_of(q) & (HIDDEN_BIT - 1)) | HIDDEN_BIT) << GUARD_BITS) + (rest > 0) - (rest < 0);
    return round_to_real(sign_of(a) ^ sign_of(b), x.exponent - y.exponent - (q < 1), significand);
}

/* Unless the operands are hidden, the rare case's first steps are shared with the test, and made before it. */
ALWAYS_INLINE float __nam_rare_divf(float a, float b) { return divide_scaled(hidden(a), hidden(b)); }

INLINE float short_divide(float a, float b) {
    float q = quick_quotient(a, b, false);
    return LIKELY(is_right_quotient(a, q)) ? q : __nam_rare_divf(a, b);
}

/* Right from 2^-100 up, below which the residual would be flushed. NaN for whatever is not positive and normal. */
INLINE float quick_root(float x) {
    float r = __nam_native_rsqrtf(x), guess = x * r;
    return native_fma(native_fma(-guess, guess, x), ABS(r) * 0.5f, guess);
}

/* Roots can also do without a branch. The estimate is exact for zero and infinity. */
INLINE float large_root(float x) {
    float r = ABS(__nam_native_rsqrtf(x)), quick = quick_root(x);
    return r == r * 0.5f ? x : quick;
}

/* The estimate of 1 / sqrt(x) is also one of the rounded root's reciprocal, which a cubic step improves. Its bias
 * breaks the tie for a root that is all ones. */
INLINE float large_reciprocal_root(float x) {
    float r = __nam_native_rsqrtf(x), negative = -x, guess = negative * r, slope = r * 0.5f;
    float e = native_fma(native_fma(native_fma(guess, guess, negative), slope, guess), r, 1);
    return __builtin_fmaxf(native_fma(r, native_fma(e, e + 0x1p-40f, e), r), slope);
}

INLINE float scaled_if(bool scales, float x, float factor) { return scales ? x * factor : x; }

INLINE float scaled_root(float x, bool is_large) {
    bool is_tiny = !is_large && x < 0x1p-100f;
    return scaled_if(is_tiny, large_root(scaled_if(is_tiny, x, 0x1p64f)), 0x1p-32f);
}

float __nam_rootf(float x, uint32_t is_large) {
    return has_nvidia_estimates() ? scaled_root(x, is_large) : __nam_sqrtf(x);
}

ALWAYS_INLINE float __nam_quick_rootf(float x) { return has_nvidia_estimates() ? quick_root(x) : __nam_sqrtf(x); }
ALWAYS_INLINE uint32_t __nam_is_right_rootf(float quick) { return !has_nvidia_estimates() || quick >= 0x1p-49f; }
ALWAYS_INLINE float __nam_rare_rootf(float x) { return scaled_root(hidden(x), false); }

float __nam_reciprocal_rootf(float x, uint32_t is_large) {
    if (!has_nvidia_estimates()) return __nam_divf(1, __nam_sqrtf(x));
    bool is_tiny = !is_large && x < 0x1p-100f;
    return scaled_if(is_tiny, large_reciprocal_root(scaled_if(is_tiny, x, 0x1p64f)), 0x1p32f);
}

/* NVIDIA's driver keeps subnormals in the fma that it makes of a dot product, but ignores NoContraction there: it
 * regroups the terms with those that they come from, unless they are hidden, and now and then it does not fuse at all.
 * So the dot product serves only where native_fma may have flushed. With a zero among the four, it is right fused or
 * not. */
ALWAYS_INLINE float __nam_gradual_fmaf(float a, float b, float c, uint32_t hides_b, uint32_t hides_c) {
    if (!has_fused_dot()) return __nam_fmaf(a, b, c);
    float flushed = native_fma(a, b, c);
    float gradual = __nam_native_dotf(hidden(a), hides_b ? hidden(b) : b, hides_c ? hidden(c) : c);
    bool is_tiny = (ABS(a) < FLT_MIN) | (ABS(b) < FLT_MIN) | (ABS(c) < FLT_MIN) | (ABS(flushed) < FLT_MIN);
    return is_tiny ? gradual : flushed;
}

/* Rounding to odd at 53 bits leaves a later rounding to float as it would have been, whatever lies between. */
uint64_t __nam_shorten_for_float(uint64_t x, uint32_t is_signed) {
    const uint64_t dropped = 0x7FF, limit = UINT64_C(1) << DBL_MANT_DIG;
    bool fits = is_signed ? x + limit < 2 * limit : x < limit;
    return fits || (__nam_traits() & NAM_TRAIT_EXACT_CONVERSION) ? x : (x | ((x & dropped) + dropped)) & ~dropped;
}
#endif

INLINE real divide_anywhere(real a, real b) {
    if (has_exact_division()) return F(__nam_native_div)(a, b);
    if (has_fused_fma()) {
        real r = reciprocal(b);
        real q = a * r;
        q = native_fma(native_fma(-b, q, a), r, q);
        /* Overflow, a zero divisor and operands that are not finite all leave a NaN in q. */
        bool is_safe = ABS(b) <= power_of_two(-MIN_EXPONENT - 1);
        is_safe &= ABS(a) >= SAFE_RESIDUAL;
        is_safe &= ABS(q) >= power_of_two(MIN_EXPONENT + 1);
        if (LIKELY(is_safe)) return q;
    }
    return divide_by_bits(a, b);
}

real F(__nam_div)(real a, real b) {
#if REAL_BITS == 32
    if (has_nvidia_estimates()) return short_divide(a, b);
#endif
    return divide_anywhere(a, b);
}

#if REAL_BITS == 32
/* Asked to round to nearest, NVIDIA's driver divides exactly, and keeps one copy of the code for rare cases. */
ALWAYS_INLINE float __nam_compact_divf(float a, float b) {
    return has_nvidia_estimates() && has_fused_dot() ? __nam_native_divf(a, b) : __nam_divf(a, b);
}

ALWAYS_INLINE float __nam_quick_divf(float a, float b, uint32_t is_positive) {
    return has_nvidia_estimates() ? quick_quotient(a, b, is_positive) : divide_anywhere(a, b);
}

ALWAYS_INLINE uint32_t __nam_is_right_divf(float a, float quick) {
    return !has_nvidia_estimates() || is_right_quotient(a, quick);
}
#endif

SLOW_PATH real root_by_bits(real x) {
    if (bits_of(x) - 1 >= INFINITY_BITS - 1) return bits_of(x) > SIGN_BIT ? R(NAN) : x;
    unpacked u = unpack(x);
    word rest = u.significand << (1 + (u.exponent & 1)), root = 0;
    for (word bit = HIDDEN_BIT << 1; bit; bit >>= 1) {
        word trial = 2 * root + bit;
        bool fits = rest >= trial;
        root += fits ? bit : 0;
        rest = (fits ? rest - trial : rest) << 1;
    }
    /* A root is never subnormal and never a tie. */
    return from_bits(((word)((u.exponent >> 1) - MIN_EXPONENT) << FRACTION_BITS) + ((root + 1) >> 1));
}

real F(__nam_sqrt)(real x) {
    if (has_exact_division()) return F(__nam_native_sqrt)(x);
    if (has_fused_fma()) {
        real r = F(__nam_native_rsqrt)(x);
        if (NEEDS_CUBIC_STEP) {
            real e = native_fma(-x * r, r, 1);
            r = native_fma(r * e, native_fma(e, R(0.375), R(0.5)), r);
        }
        /* The root is guess + residual / (guess + root). Two slopes that enclose the true one by more than all the
         * errors give the same result unless it is within about 2^-18 places of a midpoint, or x is special. */
        real margin = power_of_two(3 - PRECISION);
        real guess = x * r;
        real residual = native_fma(-guess, guess, x);
        real under = native_fma(residual, r * (R(0.5) - margin), guess);
        real over = native_fma(residual, r * (R(0.5) + margin), guess);
        if (LIKELY((under == over) & (x >= SAFE_RESIDUAL))) return under;
    }
    return root_by_bits(x);
}

INLINE int wide_leading_zeros(double_word x) {
    word high = (word)(x >> REAL_BITS);
    return leading_zeros(high ? high : (word)x | 1) + (high ? 0 : REAL_BITS);
}

/* Straight-line code: the devices that need it run every branch, and some of them limit the iterations of loops. */
SLOW_PATH real fma_by_bits(real a, real b, real c) {
    enum { WIDTH = 2 * REAL_BITS, UNIT = WIDTH - 4 }; /* both terms have their unit at this bit */
    unpacked x = unpack(a), y = unpack(b), z = unpack(c);
    double_word product = (double_word)x.significand * y.significand << (UNIT - 2 * FRACTION_BITS);
    double_word addend = (double_word)z.significand << (UNIT - FRACTION_BITS);
    word product_sign = sign_of(a) ^ sign_of(b);

    int gap = x.exponent + y.exponent - z.exponent;
    bool product_leads = gap >= 0;
    int distance = __builtin_abs(gap) < WIDTH ? __builtin_abs(gap) : WIDTH - 1;
    double_word leading = product_leads ? product : addend, trailing = product_leads ? addend : product;
    double_word aligned = trailing >> distance;
    aligned |= aligned << distance != trailing;

    double_word sum = product_sign == sign_of(c) ? leading + aligned : leading - aligned;
    word borrow = (word)(sum >> REAL_BITS) & SIGN_BIT;
    sum = borrow ? -sum : sum;
    int shift = wide_leading_zeros(sum) - 1;
    sum <<= shift;
    word sign = (product_leads ? product_sign : sign_of(c)) ^ borrow;
    int exponent = z.exponent + (product_leads ? gap : 0) + (WIDTH - 2 - UNIT) - shift;
    real rounded = sum ? round_to_real(sign, exponent, (word)(sum >> REAL_BITS) | ((word)sum != 0)) : 0;

    bool has_exact_product = !is_regular(a) || !is_regular(b);
    real special = has_exact_product ? a * b + c : is_finite(c) ? a * b : c;
    return has_exact_product || !is_regular(c) ? special : rounded;
}

real F(__nam_fma)(real a, real b, real c) { return has_fused_fma() ? native_fma(a, b, c) : fma_by_bits(a, b, c); }
