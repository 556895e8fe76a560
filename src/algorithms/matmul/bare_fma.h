/* Exact sums at full speed. A GPU's multiply-add may round twice, and NVIDIA's flushes subnormal floats, so an exact
 * fmaf takes nine instructions or more. The blocked products use the bare instruction, and watch the exponents of what
 * they read. Where that does not prove its results exact, a cell makes its sums again with fmaf. */
#ifndef NAM_ALGORITHMS_MATMUL_BARE_FMA_H
#define NAM_ALGORITHMS_MATMUL_BARE_FMA_H

#include "elements.h"

#if IS_KIND(i8) || !defined(__NAM_DEVICE__)
#define multiply_add_barely multiply_add
#define ROUNDS_ONCE true
#else
#include "abi/launch.h"
#include "device/intrinsics.h"
#define multiply_add_barely(x, y, sum) _Generic(sum, float: __nam_native_fmaf, double: __nam_native_fma)(x, y, sum)
#define ROUNDS_ONCE (__nam_traits() & (IS_KIND(f64) ? NAM_TRAIT_FUSED_FMA64 : NAM_TRAIT_FUSED_FMA32))
#endif

#define NO_MAGNITUDE UINT32_MAX

#if IS_KIND(f32) || IS_KIND(mixed)
/* The top byte of the least magnitude is at most the exponent field of any number but 0. */
INLINE void note_magnitude(uint32_t *least, float x) {
    *least = __builtin_elementwise_min(*least, 2 * __builtin_bit_cast(uint32_t, x) - 1);
}

/* Whether no factor is subnormal, and every term is a multiple of the least normal number. Then so is every sum. */
INLINE bool stays_normal(const nam_space *s, uint32_t in_a, uint32_t in_b, uint32_t in_c) {
    enum { FRACTION = 23, UNIT = 127 + FRACTION, LEAST_NORMAL = -126 };
    int a = (int)(nam_tile_reduce(s, NAM_MIN, in_a) >> 24), b = (int)(nam_tile_reduce(s, NAM_MIN, in_b) >> 24);
    return a && b && a + b - 2 * UNIT >= LEAST_NORMAL && (int)(in_c >> 24) - UNIT >= LEAST_NORMAL;
}
#else
#define note_magnitude(least, x) ((void)(least))
#define stays_normal(s, in_a, in_b, in_c) ((void)(in_a), (void)(in_b), (void)(in_c), true)
#endif

/* All cells of the tile must reach this, each with the least magnitudes that it has seen in the factors and in c. */
#define ARE_SUMS_GOOD(s, shape, in_a, in_b, in_c) \
    (!(shape).is_exact || (ROUNDS_ONCE && stays_normal(s, in_a, in_b, in_c)))

#endif
