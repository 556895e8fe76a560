/* Random matrix products, and their reference. */
#ifndef NAM_TESTS_MATRICES_CASES_H
#define NAM_TESTS_MATRICES_CASES_H

#include "harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A matrix on the host, which starts `offset` elements into its memory and ends where that ends. */
typedef struct {
    nam_scalar_ type;
    size_t rows, columns, step, offset, len;
    char *bytes;
} Matrix;

typedef struct {
    nam_product sizes;
    Matrix c, a, b;
} Case;

static inline size_t size_of(nam_scalar_ type) {
    static const size_t sizes[] = {
        [NAM_FLOAT_] = 4, [NAM_HALF_] = 2, [NAM_BF16_] = 2, [NAM_DOUBLE_] = 8, [NAM_INT8_] = 1, [NAM_INT32_] = 4};
    return sizes[type];
}

static inline double get(const Matrix *m, size_t at) {
    switch (m->type) {
    case NAM_FLOAT_: return ((float *)m->bytes)[at];
    case NAM_HALF_: return (double)((_Float16 *)m->bytes)[at];
    case NAM_BF16_: return nam_bf16_to(((nam_bf16 *)m->bytes)[at]);
    case NAM_DOUBLE_: return ((double *)m->bytes)[at];
    case NAM_INT8_: return ((int8_t *)m->bytes)[at];
    default: return ((int32_t *)m->bytes)[at];
    }
}

static inline void set(Matrix *m, size_t at, double value) {
    switch (m->type) {
    case NAM_FLOAT_: ((float *)m->bytes)[at] = (float)value; break;
    case NAM_HALF_: ((_Float16 *)m->bytes)[at] = (_Float16)(float)value; break;
    case NAM_BF16_: ((nam_bf16 *)m->bytes)[at] = nam_bf16_from((float)value); break;
    case NAM_DOUBLE_: ((double *)m->bytes)[at] = value; break;
    case NAM_INT8_: ((int8_t *)m->bytes)[at] = (int8_t)(isnan(value) ? 99 : floor(value * 128)); break;
    default: ((int32_t *)m->bytes)[at] = (int32_t)(isnan(value) ? 99 : value * 1e6);
    }
}

static inline size_t place(const Matrix *m, size_t item, size_t row, size_t column) {
    return m->offset + (item * m->rows + row) * m->step + column;
}

/* What lies between the rows is NaN, which spoils any sum that takes it in. Half of all matrices are aligned. */
static inline Matrix random_matrix(rng *r, nam_scalar_ type, size_t batch, size_t rows, size_t columns) {
    Matrix m = {type, rows, columns, .step = columns};
    size_t style = rng_below(r, 4);
    if (style == 0) m.step += rng_below(r, 5), m.offset = rng_below(r, 7);
    if (style > 1) m.step = (columns + 15) / 16 * 16 + 16 * rng_below(r, 2), m.offset = 16 * rng_below(r, 2);
    m.len = m.offset + (rows && columns ? (rows * batch - 1) * m.step + columns : 0);
    m.bytes = malloc(m.len * size_of(type) + 1);
    for (size_t at = 0; at < m.len; at++)
        set(&m, at, at >= m.offset && (at - m.offset) % m.step < columns ? 2 * rng_unit(r) - 1 : NAN);
    return m;
}

/* The transpositions, the strides and whether it accumulates are random. */
static inline Case random_case(rng *r, nam_scalar_ a, nam_scalar_ b, size_t m, size_t n, size_t k, size_t batch) {
    uint64_t bits = rng_next(r);
    Case made = {.sizes = {m, n, k, bits & 1, bits & 2, bits & 4, .batch = batch}};
    made.c = random_matrix(r, (nam_scalar_)NAM_SUM_OF_(a), batch, m, n);
    made.a = random_matrix(r, a, batch, bits & 1 ? k : m, bits & 1 ? m : k);
    made.b = random_matrix(r, b, batch, bits & 2 ? n : k, bits & 2 ? k : n);
    made.sizes.lda = made.a.step, made.sizes.ldb = made.b.step, made.sizes.ldc = made.c.step;
    return made;
}

static inline void free_case(Case *done) { free(done->a.bytes), free(done->b.bytes), free(done->c.bytes); }

static inline nam_vec(char) upload(const Matrix *m) {
    return nam_vec_from(test_device, char, m->bytes, m->len *size_of(m->type));
}

static inline nam_matrix_ view_of(const Matrix *m, nam_vec(char) memory) {
    return (nam_matrix_){(uintptr_t)memory.ptr + m->offset * size_of(m->type), m->len - m->offset, m->type};
}

/* The caller frees the result's bytes. */
static inline Matrix multiply(const Case *given, bool is_fast) {
    nam_vec(char) c = upload(&given->c), a = upload(&given->a), b = upload(&given->b);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_matmul_(NAM_HERE_, flow, is_fast, view_of(&given->c, c), view_of(&given->a, a), view_of(&given->b, b),
                &given->sizes);
    assert_ok(nam_flow_end(flow));
    Matrix result = given->c;
    result.bytes = malloc(c.len + 1);
    assert_ok(nam_read(c, result.bytes));
    assert_ok(nam_wait(test_device));
    nam_vec_free(&c), nam_vec_free(&a), nam_vec_free(&b);
    return result;
}

static inline void check_element(const Case *given, const Matrix *result, size_t item, size_t i, size_t j) {
    const nam_product *p = &given->sizes;
    size_t at = place(result, item, i, j);
    double sum = p->accumulate ? get(&given->c, at) : 0, magnitude = fabs(sum);
    for (size_t k = 0; k < p->k; k++) {
        double term = get(&given->a, place(&given->a, item, p->transpose_a ? k : i, p->transpose_a ? i : k)) *
                      get(&given->b, place(&given->b, item, p->transpose_b ? j : k, p->transpose_b ? k : j));
        sum += term, magnitude += fabs(term);
    }
    double error = result->type == NAM_INT32_ ? 0 : result->type == NAM_DOUBLE_ ? 0x1p-48 : 0x1p-19;
    if (!(fabs(get(result, at) - sum) <= error * magnitude))
        fail_msg("types %d and %d, %zu of %zu x %zu x %zu, transposed %d %d, strides %zu %zu %zu, accumulating %d: "
                 "[%zu][%zu][%zu] is %.9g, not %.9g",
                 given->a.type, given->b.type, p->batch, p->m, p->n, p->k, p->transpose_a, p->transpose_b, p->lda,
                 p->ldb, p->ldc, p->accumulate, item, i, j, get(result, at), sum);
}

/* Compares with sums in double, and checks that nothing else has changed. */
static inline void check_result(const Case *given, const Matrix *result) {
    size_t size = size_of(result->type);
    for (size_t at = 0; at < result->len; at++) {
        size_t row = at < result->offset ? 0 : (at - result->offset) / result->step;
        size_t column = at - result->offset - row * result->step;
        if (column < result->columns)
            check_element(given, result, row / result->rows, row % result->rows, column);
        else
            assert_memory_equal(result->bytes + at * size, given->c.bytes + at * size, size);
    }
}

#endif
