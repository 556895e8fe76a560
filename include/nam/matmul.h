/* Matrix products over views, recorded into a flow like the other algorithms. An error fails the flow.
 *
 *     nam_matmul(flow, c, a, b, .m = 512, .n = 256, .k = 128, .transpose_b = true);
 *
 *     a and b                                        c
 *     double                                         double
 *     float, _Float16 or nam_bf16, in any pairing    float
 *     int8_t                                         int32_t, whose sums wrap */
#ifndef NAM_MATMUL_H
#define NAM_MATMUL_H

#include "algorithms.h"
#include "bf16.h"

/* c is m by n, a is m by k, and b is k by n. All are row-major. */
typedef struct nam_product {
    size_t m, n, k;
    bool transpose_a, transpose_b; /* a is stored k by m; b is stored n by k */
    bool accumulate;               /* the product is added to c */
    size_t lda, ldb, ldc;          /* elements from one stored row to the next; 0 for the length of a row */
    size_t batch;                  /* so many products, each matrix starting a row after the last; 0 for one */
} nam_product;

/* The arguments after `b` initialise a nam_product. nam_matmul adds in an order that depends on m, n and k alone, and
 * gives the same bits on every device. nam_matmul_fast may use matrix units, and adds in any order. */
#define nam_matmul(flow, c, a, b, ...) NAM_MATMUL_("nam_matmul", false, flow, c, a, b, __VA_ARGS__)
#define nam_matmul_fast(flow, c, a, b, ...) NAM_MATMUL_("nam_matmul_fast", true, flow, c, a, b, __VA_ARGS__)

/* The types of a matrix's elements. The first three are those that pair with each other. */
typedef enum nam_scalar_ { NAM_FLOAT_ = 1, NAM_HALF_, NAM_BF16_, NAM_DOUBLE_, NAM_INT8_, NAM_INT32_ } nam_scalar_;

/* A view with its elements' type. */
typedef struct nam_matrix_ {
    uintptr_t handle;
    size_t len;
    nam_scalar_ type;
} nam_matrix_;

NAM_INLINE_ nam_matrix_ nam_matrix_of_(uintptr_t handle, size_t len, int type) {
    nam_matrix_ matrix = {handle, len, (nam_scalar_)type};
    return matrix;
}

#ifdef __FLT16_MAX__
#define NAM_HOLDS_HALVES_(view) NAM_HOLDS_(view, nam_half_)
#else
#define NAM_HOLDS_HALVES_(view) 0
#endif

#ifdef NAM_HAS_OWN_BF16_
#define NAM_HOLDS_BF16_(view) (NAM_HOLDS_(view, nam_bf16) | NAM_HOLDS_(view, __bf16))
#else
#define NAM_HOLDS_BF16_(view) NAM_HOLDS_(view, nam_bf16)
#endif

/* 0 for any other type. */
#define NAM_SCALAR_(view)                                                                                             \
    (NAM_HOLDS_(view, float) * NAM_FLOAT_ + NAM_HOLDS_HALVES_(view) * NAM_HALF_ + NAM_HOLDS_BF16_(view) * NAM_BF16_ + \
     NAM_HOLDS_(view, double) * NAM_DOUBLE_ + NAM_HOLDS_(view, int8_t) * NAM_INT8_ +                                  \
     NAM_HOLDS_(view, int32_t) * NAM_INT32_)

/* The type in which products of a nam_scalar_ are summed, or 0 if it cannot be a factor. */
#define NAM_SUM_OF_(type)                                                                                    \
    ((((type) >= NAM_FLOAT_) & ((type) <= NAM_BF16_)) * NAM_FLOAT_ + ((type) == NAM_DOUBLE_) * NAM_DOUBLE_ + \
     ((type) == NAM_INT8_) * NAM_INT32_)
#define NAM_CAN_MULTIPLY_(c, a, b) (((c) != 0) & (NAM_SUM_OF_(a) == (c)) & (NAM_SUM_OF_(b) == (c)))

/* clang-format off */
#define NAM_MATMUL_(call, is_fast, flow, c, a, b, ...)                                                             \
    __extension__({                                                                                                \
        NAM_AUTO_ nam_c_ = (c);                                                                                    \
        NAM_AUTO_ nam_a_ = (a);                                                                                    \
        NAM_AUTO_ nam_b_ = (b);                                                                                    \
        NAM_ASSERT_(NAM_CAN_MULTIPLY_(NAM_SCALAR_(nam_c_), NAM_SCALAR_(nam_a_), NAM_SCALAR_(nam_b_)),              \
                    call ": a and b must hold floats, _Float16 or nam_bf16, and c floats; or all doubles; or "     \
                         "a and b int8_t, and c int32_t");                                                         \
        NAM_ASSERT_(NAM_IS_WRITABLE_(nam_c_.ptr), call ": the slice is read only");                                \
        NAM_PRAGMA_(GCC diagnostic push)                                                                           \
        NAM_PRAGMA_(GCC diagnostic ignored "-Wmissing-field-initializers")                                         \
        nam_product nam_sizes_ = {__VA_ARGS__};                                                                    \
        NAM_PRAGMA_(GCC diagnostic pop)                                                                            \
        NAM_MULTIPLIER_(NAM_SCALAR_(nam_a_), NAM_SCALAR_(nam_b_))(                                                 \
            NAM_HERE_, flow, is_fast, NAM_MATRIX_(nam_c_), NAM_MATRIX_(nam_a_), NAM_MATRIX_(nam_b_), &nam_sizes_); \
    })
/* clang-format on */
#define NAM_MATRIX_(view) nam_matrix_of_((uintptr_t)(view).ptr, (view).len, NAM_SCALAR_(view))

#define NAM_MULTIPLIER_(a, b)                        \
    ((a) == NAM_DOUBLE_            ? nam_matmul_f64_ \
     : (a) == NAM_INT8_            ? nam_matmul_i8_  \
     : (a) + (b) == 2 * NAM_FLOAT_ ? nam_matmul_f32_ \
                                   : nam_matmul_mixed_)
#define NAM_DECLARE_MULTIPLIER_(name)                                                                       \
    NAM_API void name(NAM_SITE_, nam_flow *flow, bool is_fast, nam_matrix_ c, nam_matrix_ a, nam_matrix_ b, \
                      const nam_product *product)
NAM_DECLARE_MULTIPLIER_(nam_matmul_f32_);
NAM_DECLARE_MULTIPLIER_(nam_matmul_mixed_);
NAM_DECLARE_MULTIPLIER_(nam_matmul_f64_);
NAM_DECLARE_MULTIPLIER_(nam_matmul_i8_);

/* This takes any types, and checks them, for callers that know them only at run time. */
NAM_DECLARE_MULTIPLIER_(nam_matmul_);

#endif
