/* The types and the arithmetic of one kind of factor, which KIND names: f32, mixed, f64 or i8. The file that includes
 * this defines RUN, the number of elements that it reads at once. */
#ifndef NAM_ALGORITHMS_MATMUL_ELEMENTS_H
#define NAM_ALGORITHMS_MATMUL_ELEMENTS_H

#include "product.h"

#define OF_KIND(name) NAM_JOIN_(NAM_JOIN_(nam_, name), NAM_JOIN_(NAM_JOIN_(_, KIND), _))

#define KIND_f32 1
#define KIND_mixed 2
#define KIND_f64 3
#define KIND_i8 4
#define IS_KIND(kind) (NAM_JOIN_(KIND_, KIND) == KIND_##kind)

#if IS_KIND(f32)
#define Element float
#define Sum float
#elif IS_KIND(mixed)
#define Element uint16_t /* a float takes two */
#define Sum float
#elif IS_KIND(f64)
#define Element double
#define Sum double
#else
#define Element int8_t
#define Sum int32_t
#endif

Multiplier OF_KIND(plain), OF_KIND(columns), OF_KIND(dots), OF_KIND(cpu_columns), OF_KIND(cpu_dots), OF_KIND(panels);
SegmentAdder OF_KIND(add_segments);
Copier OF_KIND(pack);

/* The parameters of a nam after its space, and their arguments. */
#define MATRICES nam_slice_mut(Sum) c, nam_slice(Element) a, nam_slice(Element) b, Shape shape
#define MATRICES_OF(p) AS(nam_slice_mut(Sum), (p)->c), elements_of((p)->a), elements_of((p)->b), (p)->shape

static inline nam_slice(Element) elements_of(nam_span_ view) {
    return (nam_slice(Element)){(const Element *)view.handle, view.len * view.size / sizeof(Element)};
}

#if IS_KIND(i8)
static inline Sum add(Sum x, Sum y) { return (Sum)((uint32_t)x + (uint32_t)y); }
static inline Sum multiply_add(Sum x, Sum y, Sum sum) { return add(x * y, sum); }
#else
static inline Sum add(Sum x, Sum y) { return x + y; }
static inline Sum multiply_add(Sum x, Sum y, Sum sum) { return __builtin_elementwise_fma(x, y, sum); }
#endif

/* Vectors of so many bytes, which must be aligned to their size or to WIDE. */
#define VECTOR(T, bytes) T __attribute__((vector_size(bytes), aligned((bytes) < WIDE ? (bytes) : WIDE), may_alias))
typedef VECTOR(Element, RUN * sizeof(Element)) Elements;
typedef VECTOR(Sum, RUN * sizeof(Sum)) Sums;

#if IS_KIND(mixed)
typedef VECTOR(Element, sizeof(float)) FloatBits;
typedef VECTOR(Element, sizeof(Sums)) FloatsBits;

INLINE float widen(uint16_t bits, nam_scalar_ type) {
    return type == NAM_HALF_ ? (float)__builtin_bit_cast(_Float16, bits) : nam_bf16_to((nam_bf16){bits});
}

INLINE Sum read_one(const Element *from, nam_scalar_ type, size_t at) {
    if (type == NAM_FLOAT_) return __builtin_bit_cast(float, *(const FloatBits *)(from + 2 * at));
    return widen(from[at], type);
}

INLINE void read_wide(Sums *to, const Element *from, nam_scalar_ type, size_t at) {
    if (type == NAM_FLOAT_) return (void)(*to = (Sums) * (const FloatsBits *)(from + 2 * at));
    Elements run = *(const Elements *)(from + at);
    UNROLLED_FOR(int i = 0; i < RUN; i++) (*to)[i] = widen(run[i], type);
}

/* Runs a statement in which `name` is the layout's type as a constant, so that its loads start together. */
#define WITH_TYPE(name, layout, ...)         \
    if ((layout).type == NAM_FLOAT_) {       \
        const nam_scalar_ name = NAM_FLOAT_; \
        __VA_ARGS__;                         \
    } else if ((layout).type == NAM_HALF_) { \
        const nam_scalar_ name = NAM_HALF_;  \
        __VA_ARGS__;                         \
    } else {                                 \
        const nam_scalar_ name = NAM_BF16_;  \
        __VA_ARGS__;                         \
    }
#else
INLINE Sum read_one(const Element *from, nam_scalar_ type, size_t at) { return (void)type, (Sum)from[at]; }

INLINE void read_wide(Sums *to, const Element *from, nam_scalar_ type, size_t at) {
    (void)type, *to = __builtin_convertvector(*(const Elements *)(from + at), Sums);
}

#define WITH_TYPE(name, layout, ...)            \
    {                                           \
        const nam_scalar_ name = (layout).type; \
        __VA_ARGS__;                            \
    }
#endif

/* The elements at `at`, `at + step` and so on, of which only `count` exist. The others are 0. */
INLINE void read_narrow(Sums *to, const Element *from, nam_scalar_ type, size_t at, size_t step, uint32_t count) {
    UNROLLED_FOR(uint32_t i = 0; i < RUN; i++) {
        Sum found = read_one(from, type, i < count ? at + i * step : 0);
        (*to)[i] = i < count ? found : 0;
    }
}

#endif
