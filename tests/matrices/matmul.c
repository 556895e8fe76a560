/* nam_matmul and nam_matmul_fast. */
#include "cases.h"

static const nam_scalar_ pairs[][2] = {{NAM_FLOAT_, NAM_FLOAT_}, {NAM_HALF_, NAM_HALF_},     {NAM_BF16_, NAM_BF16_},
                                       {NAM_INT8_, NAM_INT8_},   {NAM_DOUBLE_, NAM_DOUBLE_}, {NAM_FLOAT_, NAM_BF16_},
                                       {NAM_HALF_, NAM_FLOAT_},  {NAM_BF16_, NAM_HALF_}};

static size_t random_size(rng *r, size_t most) {
    size_t style = rng_below(r, 8), size = 1 + rng_below(r, most);
    return style == 0 ? 1 : style == 1 ? 1 + size % 5 : style < 4 ? (size + 15) / 16 * 16 : size;
}

static Case small_case(rng *r, size_t round) {
    const nam_scalar_ *types = pairs[round % COUNT_OF(pairs)];
    size_t m = random_size(r, 140), n = random_size(r, 140);
    size_t k = random_size(r, m * n < 30 ? 20000 : m * n < 1500 ? 1500 : 100);
    return random_case(r, types[0], types[1], m, n, k, rng_below(r, 4) ? 1 : 2 + rng_below(r, 2));
}

static void check(Case given, bool is_fast) {
    Matrix result = multiply(&given, is_fast);
    check_result(&given, &result);
    free(result.bytes), free_case(&given);
}

static void agrees_with_the_reference(void **state) {
    rng r = {17};
    size_t rounds = nam_info(test_device)->is_gpu ? 100 : 20;
    for (size_t round = 0; round < rounds * COUNT_OF(pairs); round++) check(small_case(&r, round), round % 3);
}

/* A GPU takes its large blocks only if there are many. */
static void agrees_in_large_blocks(void **state) {
    if (!nam_info(test_device)->is_gpu) skip();
    rng r = {18};
    for (size_t round = 0; round < 3 * COUNT_OF(pairs); round++) {
        const nam_scalar_ *types = pairs[round % COUNT_OF(pairs)];
        size_t m = 193 + rng_below(&r, 64), n = 193 + rng_below(&r, 64), k = 8 + rng_below(&r, 130);
        Case given = random_case(&r, types[0], types[1], m, n, k, 32);
        Matrix result = multiply(&given, round % 3);
        for (size_t at = 0; at < m * n; at++) check_element(&given, &result, rng_below(&r, 32), at / n, at % n);
        free(result.bytes), free_case(&given);
    }
}

/* So large a c has one segment, so each element is one chain of fused multiply-adds. */
static void check_chain(const Case *given, const Matrix *result, size_t item, size_t i, size_t j) {
    const nam_product *p = &given->sizes;
    double sum = p->accumulate ? get(&given->c, place(result, item, i, j)) : 0;
    for (size_t k = 0; k < p->k; k++) {
        double x = get(&given->a, place(&given->a, item, p->transpose_a ? k : i, p->transpose_a ? i : k));
        double y = get(&given->b, place(&given->b, item, p->transpose_b ? j : k, p->transpose_b ? k : j));
        sum = result->type == NAM_DOUBLE_ ? fma(x, y, sum) : fmaf((float)x, (float)y, (float)sum);
    }
    assert_true(get(result, place(result, item, i, j)) == sum);
}

/* In the last round, a row of a is subnormal. */
static void is_exact_at_a_large_size(void **state) {
    if (!nam_info(test_device)->is_gpu && nam_info(test_device)->subgroup_size > 1) skip();
    static const size_t chosen[] = {0, 4, 6, 0};
    rng r = {23};
    for (size_t round = 0; round < COUNT_OF(chosen); round++) {
        const nam_scalar_ *types = pairs[chosen[round]];
        size_t m = 1024 + rng_below(&r, 9), n = 1024 + rng_below(&r, 9), k = 256 + rng_below(&r, 200);
        Case given = random_case(&r, types[0], types[1], m, n, k, 2);
        if (round + 1 == COUNT_OF(chosen) && !nam_info(test_device)->flushes_subnormals) {
            for (size_t at = 0; at < given.b.len; at++) set(&given.b, at, ldexp(get(&given.b, at), 100));
            for (size_t i = 0; i < k; i++)
                set(&given.a, place(&given.a, 0, given.sizes.transpose_a ? i : 0, given.sizes.transpose_a ? 0 : i),
                    0x1p-140);
        }
        Matrix result = multiply(&given, false);
        for (size_t i = 0; i < m; i++) check_chain(&given, &result, i % 2, i, n - 1 - i % n);
        for (size_t j = 0; j < n; j++) check_chain(&given, &result, 0, 0, j), check_chain(&given, &result, 1, m - 1, j);
        free(result.bytes), free_case(&given);
    }
}

static void has_one_digest(void **state) {
    rng r = {19};
    uint64_t digest = 0;
    for (size_t round = 0; round < 10 * COUNT_OF(pairs); round++) {
        Case given = small_case(&r, round);
        Matrix result = multiply(&given, false);
        for (size_t i = 0; i < result.len * size_of(result.type); i++)
            digest = (digest ^ (uint8_t)result.bytes[i]) * 0x100000001B3;
        free(result.bytes), free_case(&given);
    }
    assert_int_equal(digest, 0x5C333FB3B88FF931);
}

/* Each element is the same function of its place, however the matrix is stored. */
static void renumber(Matrix *m, bool is_transposed) {
    for (size_t at = 0; at < m->rows * m->columns; at++) {
        size_t i = at / m->columns, j = at % m->columns;
        rng r = {is_transposed ? j << 32 | i : i << 32 | j};
        set(m, place(m, 0, i, j), rng_unit(&r) - 0.5);
    }
}

static void has_an_order_that_depends_on_the_sizes_alone(void **state) {
    static const size_t sizes[][3] = {{70, 66, 600}, {1, 90, 1000}, {33, 2, 700}, {1, 264, 300}, {256, 3, 130}};
    rng r = {20};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        size_t m = sizes[s][0], n = sizes[s][1];
        double *first = malloc(m * n * sizeof *first);
        for (size_t round = 0; round < 6; round++) {
            Case given = random_case(&r, NAM_FLOAT_, NAM_FLOAT_, m, n, sizes[s][2], 1 + round % 2);
            given.sizes.accumulate = false;
            renumber(&given.a, given.sizes.transpose_a), renumber(&given.b, given.sizes.transpose_b);
            Matrix result = multiply(&given, false);
            for (size_t at = 0; at < m * n; at++) {
                double found = get(&result, place(&result, 0, at / n, at % n));
                if (!round) first[at] = found;
                assert_true(found == first[at]);
            }
            free(result.bytes), free_case(&given);
        }
        free(first);
    }
}

/* Subnormal factors, products and earlier sums in turn. They have so few bits that nothing is rounded. */
static void keeps_subnormals(void **state) {
    if (nam_info(test_device)->flushes_subnormals) skip();
    static const int scales[][3] = {{-140, 100, -40}, {-70, -70, -140}, {0, -200, -140}};
    rng r = {21};
    for (size_t round = 0; round < 2 * COUNT_OF(scales); round++) {
        Case given = random_case(&r, NAM_FLOAT_, round % 2 ? NAM_BF16_ : NAM_FLOAT_, 70, 80, 40, 1);
        Matrix *all[] = {&given.a, &given.b, &given.c};
        given.sizes.accumulate = true;
        for (size_t i = 0; i < COUNT_OF(all); i++)
            for (size_t at = 0; at < all[i]->len; at++)
                set(all[i], at, ldexp((double)rng_below(&r, 7), scales[round / 2][i]));
        check(given, false);
    }
}

static void takes_empty_matrices(void **state) {
    rng r = {22};
    for (size_t round = 0; round < 24; round++) {
        Case given = random_case(&r, pairs[round % 5][0], pairs[round % 5][1], round % 3 == 0 ? 0 : 40,
                                 round % 3 == 1 ? 0 : 40, round % 3 == 2 ? 0 : 40, 1);
        if (given.sizes.m && given.sizes.n) {
            check(given, round % 2);
            continue;
        }
        free(multiply(&given, round % 2).bytes), free_case(&given);
    }
}

static void takes_typed_views_in_a_replay(void **state) {
    nam_vec(_Float16) a = nam_vec_from(test_device, _Float16, ((_Float16[]){1, 2, 3, 4, 5, 6}), 6);
    nam_vec(float) b = nam_vec_from(test_device, float, ((float[]){1, 10, 100}), 3);
    nam_vec(float) c = nam_vec_new(test_device, float, 3);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_matmul(flow, c, a, b.slice, .m = 2, .n = 1, .k = 3, .accumulate = true);
    nam_matmul_fast(flow, nam_sub(c.slice_mut, 2, 3), b, b, .m = 1, .n = 1, .k = 3, .transpose_b = true);
    nam_replay *replay = nam_flow_keep(flow);
    for (int i = 0; i < 2; i++) assert_ok(nam_replay_run(replay));
    float found[3];
    assert_ok(nam_read(c, found));
    assert_memory_equal(found, ((float[]){642, 1308, 10101}), sizeof found);
    nam_replay_free(replay);
}

#define assert_refused(code, text, ...)                     \
    do {                                                    \
        nam_flow *flow = nam_flow_begin(test_device);       \
        test_errors.count = 0;                              \
        __VA_ARGS__;                                        \
        assert_int_equal(nam_flow_end(flow), code);         \
        assert_int_equal(test_errors.count, 1);             \
        assert_int_equal(test_errors.line, __LINE__);       \
        assert_non_null(strstr(test_errors.message, text)); \
    } while (0)

static void refuses_bad_arguments(void **state) {
    nam_vec(float) x = nam_vec_new(test_device, float, 4096), y = nam_vec_new(test_device, float, 6), gone = {0};
    assert_refused(NAM_ERROR_RANGE, "`c` of nam_matmul has 6", nam_matmul(flow, y, x, x, .m = 2, .n = 4, .k = 1));
    assert_refused(NAM_ERROR_RANGE, "needs 7", nam_matmul(flow, x, y, y, .m = 2, .n = 1, .k = 3, .lda = 4));
    assert_refused(NAM_ERROR_RANGE, "`b`", nam_matmul_fast(flow, x, y, y, .m = 1, .n = 2, .k = 3, .batch = 2));
    assert_refused(NAM_ERROR_RANGE, "ldb of", nam_matmul(flow, x, y, y, .m = 1, .n = 3, .k = 2, .ldb = 2));
    assert_refused(NAM_ERROR_RANGE, "negative", nam_matmul(flow, x, y, y, .m = 1, .n = 1, .k = (size_t)-1));
    assert_refused(NAM_ERROR_RANGE, "`a`", nam_matmul(flow, x, gone, y, .m = 1, .n = 1, .k = 1));
    assert_refused(NAM_ERROR_OVERLAP, "overlaps `a`", nam_matmul(flow, x, x, y, .m = 1, .n = 1, .k = 1));
    nam_slice_mut(float) last = nam_sub(x.slice_mut, 4095, 4096);
    nam_vec(float) z = nam_vec_new(test_device, float, 4096);
    assert_refused(NAM_ERROR_OVERLAP, "overlaps `b`", nam_matmul(flow, last, z, x, .m = 1, .n = 1, .k = 4096));
    nam_matrix_ bytes = {(uintptr_t)y.ptr, 6, NAM_INT8_}, floats = {(uintptr_t)x.ptr, 6, NAM_FLOAT_};
    nam_product one = {.m = 1, .n = 1, .k = 1};
    assert_refused(NAM_ERROR_BAD_ARGUMENT, "types", nam_matmul_(NAM_HERE_, flow, false, floats, bytes, bytes, &one));
    nam_matmul(NULL, x, z, z, .m = 1, .n = 1, .k = 4096);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_reference),
                                       cmocka_unit_test(agrees_in_large_blocks),
                                       cmocka_unit_test(is_exact_at_a_large_size),
                                       cmocka_unit_test(has_one_digest),
                                       cmocka_unit_test(has_an_order_that_depends_on_the_sizes_alone),
                                       cmocka_unit_test(keeps_subnormals),
                                       cmocka_unit_test(takes_empty_matrices),
                                       cmocka_unit_test(takes_typed_views_in_a_replay),
                                       cmocka_unit_test(refuses_bad_arguments)};
    return RUN_DEVICE_TESTS(tests);
}
