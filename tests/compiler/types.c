/* Integers of every width, the floating types, vectors and the built-in functions. */
#include "oracle.h"

#include <complex.h>
#include <math.h>
#include <string.h>

typedef unsigned __int128 u128;
typedef __int128 i128;

static uint64_t fold(u128 wide) { return mix((uint64_t)wide, (uint64_t)(wide >> 64)); }

#define BITS(value)                             \
    ({                                          \
        __auto_type value_ = (value);           \
        uint64_t bits_ = 0;                     \
        memcpy(&bits_, &value_, sizeof value_); \
        value_ != value_ ? 1 : bits_;           \
    })

#define ARITHMETIC(S, U, x, y)                                                                              \
    ({                                                                                                      \
        S a = (S)(x), b = (S)((y) | 2);                                                                     \
        U c = (U)(x), d = (U)((y) | 1);                                                                     \
        if (b == -1) b = -3;                                                                                \
        unsigned by = (unsigned)((y) % 7);                                                                  \
        fold((u128)(S)(a / b)) + 3 * fold((u128)(S)(a % b)) + 5 * fold((U)(c / d)) + 7 * fold((U)(c % d)) + \
            11 * fold((u128)(S)(a >> by)) + 13 * fold((U)(c << by)) + 17 * fold((U)(1u * c * d)) +          \
            19 * fold((U)(c - d)) + 23 * (a < b) + 29 * (c <= d);                                           \
    })

AGREES(standard_widths) {
    uint64_t y = mix(x, 1);
    return ARITHMETIC(int8_t, uint8_t, x, y) ^ ARITHMETIC(int16_t, uint16_t, x, y) ^
           ARITHMETIC(int32_t, uint32_t, x, y >> (x & 31)) ^ ARITHMETIC(int64_t, uint64_t, x, y >> (x & 63));
}

AGREES(odd_widths) {
    uint64_t y = mix(x, 1);
    u128 wide = (u128)x << 40 ^ y;
    return ARITHMETIC(_BitInt(24), unsigned _BitInt(24), x, y) ^ ARITHMETIC(_BitInt(40), unsigned _BitInt(40), x, y) ^
           ARITHMETIC(_BitInt(100), unsigned _BitInt(100), wide, y) ^ (unsigned _BitInt(1))x;
}

typedef struct {
    int16_t a, b, c;
} shorts;

static NOINLINE shorts spin(shorts s) { return (shorts){s.c, s.a, (int16_t)(s.b - 1)}; }

AGREES(three_shorts_in_one_register) {
    shorts s = spin((shorts){(int16_t)x, (int16_t)(x >> 16), (int16_t)(x >> 32)});
    return mix((uint64_t)s.a, (uint64_t)s.b * 3 + (uint64_t)s.c);
}

AGREES(wide_integers) {
    u128 m = (u128)x * mix(x, 1), n = ((u128)mix(x, 2) << 64 | mix(x, 3)) >> (x & 127);
    unsigned _BitInt(200) huge = (unsigned _BitInt(200))m * n << (x % 150);
    return ARITHMETIC(i128, u128, m, n) + fold(m << (x & 127)) + fold((u128)((i128)m >> (x >> 8 & 127))) +
           fold((u128)((i128)(int64_t)x * (int64_t)mix(x, 4))) + fold((u128)(huge >> 72));
}

AGREES(division_of_64_bits) {
    static const uint32_t table[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
    uint64_t y = mix(x, 1) >> (x & 63) | 1, multiple = x / y * y, h = mix(table[x % 12], table[(x >> 8) % 11]);
    h = mix(h, multiple / y) + mix((multiple - 1) / y, UINT64_MAX / y) + x % (y | 1ull << 63);
    return mix(h, x / 7) + x % 1000000007 + x / 0xFFFFFFFFFFFFFFF1u + (uint64_t)((int64_t)x / -10 + (int64_t)x % 641);
}

AGREES(products_with_one_bit) {
    static const struct {
        uint8_t bytes[31];
    } rows[4] = {{{1}}, {{2}}, {{3}}, {{4}}};
    uint64_t y = mix(x, 1),
             h = rows[x & 1].bytes[0] + 10u * rows[y >> 63].bytes[0] + 100u * rows[(x >> 9) % 2].bytes[0];
    h = mix(h, (uint32_t)(y >> 5 & 1) * 152u) + (y >> 7 & 1) * 153 + (uint32_t)(x >> 63) * 77u + (x & y & 1) * y;
    h = mix(h, (uint32_t)(((y >> 3) & 1) ^ 1) * 31u) + (uint32_t)((y & 3) >> 1) * 45u + (uint32_t)(x & 2) * 21u;
    return mix(h, rows[x >> 62].bytes[0]) + rows[x % 3 / 2].bytes[0] + rows[y & 2].bytes[0] +
           (y >> 32 & 1) * (uint32_t)x;
}

/* The high half of such a sum is one bit too, and a division by a constant multiplies it. */
AGREES(products_with_a_carry) {
    uint64_t sum = (x & UINT32_MAX) + (mix(x, 1) >> 32);
    return mix(sum % 3, sum / 7) + (sum >> 32) * 1431655765;
}

AGREES(conversions) {
    i128 wide = (i128)((u128)mix(x, 1) << 64 | x) >> (x & 127);
    double d = (double)(int64_t)x / 1024;
    float f = (float)(int32_t)x / 8;
    uint64_t h = mix(BITS((float)x), BITS((double)x)) + mix(BITS((float)(int64_t)x), BITS((float)(uint32_t)x));
    h = mix(h, BITS((float)wide)) + mix(BITS((double)wide), BITS((double)(u128)wide)) + BITS((float)d);
    h = mix(h, (uint64_t)(int64_t)d) + (uint64_t)(int32_t)f + (uint64_t)fabs(d * 1500) + (uint32_t)fabsf(f * 15);
    return mix(h, fold((u128)(i128)(d * 0x1p60))) + fold((u128)(fabsf(f) * 0x1p90f)) + (uint64_t)(int8_t)(f / 0x1p22f);
}

static float awkward(uint64_t x) {
    static const float values[] = {0.0f, -0.0f,    1,         -1,  0.5f,     -2.5f,
                                   3.5f, INFINITY, -INFINITY, NAN, 0x1p100f, 8388607.5f};
    return values[x % 12];
}

AGREES(float_comparisons) {
    float a = awkward(x), b = awkward(x >> 8);
    bool answers[] = {a < b,
                      a <= b,
                      a == b,
                      a != b,
                      !(a < b),
                      !(a >= b),
                      islessgreater(a, b),
                      isunordered(a, b),
                      !islessgreater(a, b),
                      isnan(a),
                      isinf(a),
                      isfinite(a),
                      isnormal(a),
                      signbit(a) && a == a};
    uint64_t h = (uint64_t)fpclassify((double)b);
    for (size_t i = 0; i < sizeof answers; i++) h = 2 * h + answers[i];
    return h;
}

AGREES(signed_zeros_and_rounding) {
    float a = awkward(x), b = awkward(x >> 8);
    double c = awkward(x >> 16);
    uint64_t h =
        mix(BITS(a + 0.0f), BITS(a * 0.0f)) + mix(BITS(-a), BITS(0.0f - a)) + mix(BITS(a - b), BITS(a * b + a));
    h = mix(h, BITS(floorf(a))) + mix(BITS(ceilf(-a)), BITS(truncf(a))) + mix(BITS(rintf(a)), BITS(roundf(a)));
    h = mix(h, BITS(floor(c))) + mix(BITS(ceil(-c)), BITS(rint(c))) + BITS(c + 0.0);
    return mix(h, BITS(a < b ? a : b)) + mix(BITS(a > b ? a : b), BITS(fmaxf(a, 2))) +
           BITS(copysignf(3, b == b ? b : 1));
}

AGREES(multiplies_and_adds_do_not_fuse) {
    float a = 1 + (float)(x & 0xFFFFF) * 0x1p-20f;
    double b = 1 + (double)(x >> 12) * 0x1p-52;
    return mix(BITS(a * a - 1.5f), BITS(b * b - 1.5)) + BITS((a + 0x1p20f) - 0x1p20f) + BITS(a / 3 * 3);
}

AGREES(half_precision) {
    _Float16 a = (_Float16)(1 + (double)(x >> 12) * 0x1p-48), b = (_Float16)(int)(x % 61 + 3), cells[3] = {a, b, -a};
    _Float16 tie = (_Float16)(1 + 0x1p-11 + (double)(x & 1) * 0x1p-40);
    cells[x % 3] = a * b + a;
    return mix(BITS(cells[x >> 2 & 1] / b), BITS((a - b) * b)) + mix(BITS(tie), BITS((double)cells[2])) +
           (uint64_t)(int)(a * b) + (a < b) + BITS(__builtin_fabsf16(b - a));
}

AGREES(complex_numbers) {
    float complex a = __builtin_complex((float)(x & 255) + 1, (float)(x >> 8 & 255) - 100),
                  b = __builtin_complex(0.3f, (float)(x >> 16 & 15));
    double complex c = a / (double complex)b + conj(a) * b;
    a = a * b / (a + 1);
    return mix(BITS(crealf(a)), BITS(cimagf(a))) + mix(BITS(creal(c)), BITS(cimag(c)));
}

typedef float floats __attribute__((vector_size(16)));
typedef int32_t ints __attribute__((vector_size(16)));
typedef uint8_t bytes __attribute__((vector_size(16)));

static NOINLINE floats blend(floats a, floats b) { return __builtin_shufflevector(a, b, 7, 0, 5, 2) / (b + 1); }

AGREES(vector_types) {
    ints n = {(int32_t)(x & 0xFFFF), 2, (int32_t)(x >> 48), 4};
    floats f = blend(__builtin_convertvector(n, floats), (floats){1, 2, 3, (float)(x & 7)});
    bytes b = (bytes)n + (bytes)f;
    b[x & 15] = b[x >> 4 & 15] >> 1;
    n = ((ints)b ^ (f > 100)) % 1000 + __builtin_elementwise_max(n, n >> 2);
    return fold((u128)n) + (uint64_t)__builtin_reduce_add(n) + __builtin_reduce_max(b) + BITS(f[x & 3]);
}

AGREES(overflow_of_vectors) {
    typedef uint32_t words __attribute__((vector_size(16)));
    words a = {(uint32_t)x, (uint32_t)(x >> 32), 3, 70000}, b = (words){1, (uint32_t)x, 5, (uint32_t)(x >> 40)} | 1;
    return fold((u128)(a * b / b != a));
}

AGREES(bit_built_ins) {
    uint32_t low = (uint32_t)x;
    uint64_t h = mix(__builtin_bswap64(x), __builtin_bswap32(low)) + __builtin_bswap16((uint16_t)x);
    h = mix(h, __builtin_bitreverse64(x)) + __builtin_bitreverse8((uint8_t)x) + __builtin_rotateleft64(x, x >> 58);
    h = mix(h, __builtin_rotateright32(low, low >> 27)) + __builtin_rotateleft16((uint16_t)x, (uint16_t)(x >> 16));
    int counts[] = {__builtin_popcountll(x),         __builtin_parity(low),     __builtin_clzg(x, 64),
                    __builtin_ctzg(x, 64),           __builtin_clzg(low, 32),   __builtin_ctzg(low, 32),
                    __builtin_ffsll((long long)x),   __builtin_clrsb((int)low), __builtin_clzg((uint8_t)x, 8),
                    __builtin_clzg((u128)x * x, 128)};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) h = mix(h, (uint64_t)counts[i]);
    __builtin_prefetch(&h);
    return __builtin_expect(x > 5, 1) ? h : h + (uint64_t)__builtin_abs((int16_t)x);
}

#define OVERFLOWS(T, a, b)                                                                                    \
    ({                                                                                                        \
        T sum, difference, product;                                                                           \
        unsigned flags = __builtin_add_overflow(a, b, &sum) + 2 * __builtin_sub_overflow(a, b, &difference) + \
                         4 * __builtin_mul_overflow(a, b, &product);                                          \
        mix(flags + (uint64_t)sum, (uint64_t)difference * 3 + (uint64_t)product);                             \
    })

AGREES(overflow_built_ins) {
    uint64_t y = mix(x, 1) >> (x >> 3 & 63);
    typedef int16_t shorts4 __attribute__((vector_size(8)));
    shorts4 clamped = __builtin_elementwise_add_sat((shorts4)x, (shorts4)y);
    return OVERFLOWS(uint64_t, x, y) ^ OVERFLOWS(int64_t, (int64_t)x, (int64_t)y) ^
           OVERFLOWS(int32_t, (int32_t)x, (int32_t)y) ^ OVERFLOWS(uint8_t, (uint8_t)x, (uint8_t)y) ^
           OVERFLOWS(int64_t, x, (int32_t)y) ^ (uint64_t)clamped ^ (x > y ? x - y : 0) ^
           __builtin_elementwise_sub_sat((uint32_t)x, (uint32_t)y);
}

static NAM_FAST void fast_space_helpers(const nam_space *s, nam_float3 *out) {
    nam_float2 ndc = nam_ndc(s);
    *out = (nam_float3){ndc.x, ndc.y, nam_aspect_ratio(s)};
}

static void space_helpers_stay_exact_under_nam_fast(void **state) {
    enum { WIDTH = 97, HEIGHT = 43, COUNT = WIDTH * HEIGHT };
    static nam_float3 got[COUNT], expected[COUNT];
    nam_vec(nam_float3) out = nam_vec_new(test_device, nam_float3, COUNT);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, fast_space_helpers, nam_gpu_xy(WIDTH, HEIGHT), out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, got));
    for (size_t i = 0; i < COUNT; i++) {
        nam_space at = nam_cpu_xy(i % WIDTH, i / WIDTH, WIDTH, HEIGHT);
        fast_space_helpers(&at, &expected[i]);
    }
    assert_memory_equal(got, expected, sizeof got);
}

/* clang 19 lacks these. They pass over NaN, and take -0 for less than +0. */
#if __has_builtin(__builtin_fminimum_numf)
AGREES(least_and_greatest_number) {
    const float values[] = {0.0f, -0.0f, __builtin_nanf(""), (float)(x >> 40), -3};
    float a = values[x % 5], b = values[x / 5 % 5];
    float both[] = {__builtin_fminimum_numf(a, b), __builtin_fmaximum_numf(a, b)};
    return both[0] != both[0] ? 1 : __builtin_bit_cast(uint64_t, both);
}
#endif

/* Each form limits a loop in a function of its own, as the size does in snprintf. */
#define SATURATING(name, ...)                                                             \
    static NOINLINE uint64_t name(uint64_t a, uint64_t b) {                               \
        uint64_t limit = __VA_ARGS__, h = a == 0;                                         \
        for (uint64_t i = 0; i < b % 7 + 2; i++) h = mix(h, i < limit ? i : limit >> 20); \
        return mix(h, limit);                                                             \
    }
SATURATING(one_less, a ? a - 1 : 0)
SATURATING(one_less_by_test, a - (a != 0))
SATURATING(one_more, a + 1 ? a + 1 : a)
SATURATING(five_less, a > 5 ? a - 5 : 0)
SATURATING(floored_difference, a > b ? a - b : 0)
SATURATING(past_maximum, (a > b ? a : b) - b)
SATURATING(capped_sum, a + b < a ? UINT64_MAX : a + b)
SATURATING(up_to_minimum, (a < ~b ? a : ~b) + b)
SATURATING(signed_sum, (uint64_t)__builtin_elementwise_add_sat((int64_t)a, (int64_t)b))
SATURATING(signed_difference, (uint64_t)__builtin_elementwise_sub_sat((int64_t)a, (int64_t)b))

AGREES(saturates_in_64_bits) {
    uint64_t y = mix(x, 1) >> (x & 32), h = mix(one_less(x, y), one_less_by_test(x, y));
    h = mix(mix(h, one_more(x, y)), five_less(x, y));
    h = mix(mix(h, floored_difference(x, y)), past_maximum(x, y));
    h = mix(mix(h, capped_sum(x, y)), up_to_minimum(x, y));
    return mix(mix(h, signed_sum(x, y)), signed_difference(x, y));
}

/* Just beside a tie, which a conversion through double would round twice. */
AGREES(wide_integers_round_once_to_float) {
    uint64_t tie = ((x | 1ull << 63) >> 40 << 40 | 1ull << 39) + x % 3 - 1;
    return mix((uint64_t)((float)tie * 0.5f), (uint64_t)(int64_t)(float)-(int64_t)(tie >> 2 | (x & 1)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_integers_round_once_to_float),
        cmocka_unit_test(saturates_in_64_bits),
#if __has_builtin(__builtin_fminimum_numf)
        cmocka_unit_test(least_and_greatest_number),
#endif
        cmocka_unit_test(standard_widths),
        cmocka_unit_test(odd_widths),
        cmocka_unit_test(three_shorts_in_one_register),
        cmocka_unit_test(wide_integers),
        cmocka_unit_test(division_of_64_bits),
        cmocka_unit_test(products_with_one_bit),
        cmocka_unit_test(products_with_a_carry),
        cmocka_unit_test(conversions),
        cmocka_unit_test(float_comparisons),
        cmocka_unit_test(signed_zeros_and_rounding),
        cmocka_unit_test(multiplies_and_adds_do_not_fuse),
        cmocka_unit_test(half_precision),
        cmocka_unit_test(complex_numbers),
        cmocka_unit_test(vector_types),
        cmocka_unit_test(overflow_of_vectors),
        cmocka_unit_test(bit_built_ins),
        cmocka_unit_test(overflow_built_ins),
        cmocka_unit_test(space_helpers_stay_exact_under_nam_fast),
    };
    return RUN_DEVICE_TESTS(tests);
}
