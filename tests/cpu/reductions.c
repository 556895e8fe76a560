/* A nam that only reduces has its values combined in another way than one that scans. The bits must be the same. */
#include "harness.h"

#include <math.h>

typedef struct {
    double sum;
    float least, total;
    uint64_t most;
} Results;

/* The least value is a zero of either sign, or NaN. */
#define RESULTS(combine)                                                                                   \
    uint32_t h = (uint32_t)(nam_index(s) + 1) * 0x9E3779B9u;                                               \
    Results results;                                                                                       \
    results.sum = combine(NAM_SUM, 1.0 / h);                                                               \
    results.least = combine(NAM_MIN, h >> 30 == 0 ? NAN : h >> 30 == 1 ? 0.0f : h >> 30 == 2 ? -0.0f : 1); \
    results.total = combine(NAM_SUM, (float)(int32_t)h / 3);                                               \
    results.most = combine(NAM_MAX, (uint64_t)h * h);                                                      \
    *out = results

#define REDUCE(op, value) nam_tile_reduce(s, op, value)
#define SCAN(op, value) nam_tile_inclusive_scan(s, op, value)

static NAM void reduce(const nam_space *s, Results *out) { RESULTS(REDUCE); }
static NAM void scan(const nam_space *s, Results *out) { RESULTS(SCAN); }

NAM_TYPE(Results);

static void a_reduction_is_the_end_of_a_scan(void **state) {
    static const size_t tiles[] = {1, 2, 16, 32, 45, 48, 64, 128, 192, 256, 1000, 1024};
    static Results reduced[3 * 1024], scanned[3 * 1024];
    for (size_t t = 0; t < COUNT_OF(tiles); t++) {
        size_t tile = tiles[t], count = 3 * tile;
        nam_vec(Results) a = nam_vec_new(test_device, Results, count), b = nam_vec_new(test_device, Results, count);
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, reduce, nam_tiled(nam_gpu_x(count), tile), a.cells);
        nam_run(flow, scan, nam_tiled(nam_gpu_x(count), tile), b.cells);
        assert_ok(nam_flow_end(flow));
        assert_ok(nam_read(a, reduced));
        assert_ok(nam_read(b, scanned));
        for (size_t i = 0; i < count; i++)
            assert_memory_equal(&reduced[i], &scanned[i / tile * tile + tile - 1], sizeof(Results));
        nam_vec_free(&a);
        nam_vec_free(&b);
    }
}

/* So small a nam has gangs of three widths, which share a row. */
#define CHECK_EACH_OPERATION(T)                                                                                       \
    static NAM void total_##T(const nam_space *s, const T *value, nam_op op, NAM_PER_TILE T *out) {                   \
        *out = nam_tile_reduce(s, op, *value);                                                                        \
    }                                                                                                                 \
    static void combines_each_##T(void **state) {                                                                     \
        T values[256], got;                                                                                           \
        for (size_t i = 0; i < COUNT_OF(values); i++) values[i] = (T)((int)(i * 37 % 101) - 50);                      \
        nam_vec(T) in = nam_vec_from(test_device, T, values, COUNT_OF(values)), out = nam_vec_new(test_device, T, 1); \
        for (size_t tile = 8; tile <= COUNT_OF(values); tile += 8)                                                    \
            for (nam_op op = NAM_SUM; op <= NAM_MAX; op++) {                                                          \
                T expected = values[0];                                                                               \
                for (size_t i = 1; i < tile; i++)                                                                     \
                    expected = op == NAM_SUM                               ? expected + values[i]                     \
                               : (values[i] < expected) == (op == NAM_MIN) ? values[i]                                \
                                                                           : expected;                                \
                nam_flow *flow = nam_flow_begin(test_device);                                                         \
                nam_run(flow, total_##T, nam_tiled(nam_gpu_x(tile), tile), in.cells, op, out.cells);                  \
                assert_ok(nam_flow_end(flow));                                                                        \
                assert_ok(nam_read(out, &got));                                                                       \
                assert_true(got == expected);                                                                         \
            }                                                                                                         \
        nam_vec_free(&in);                                                                                            \
        nam_vec_free(&out);                                                                                           \
    }

CHECK_EACH_OPERATION(int32_t)
CHECK_EACH_OPERATION(uint32_t)
CHECK_EACH_OPERATION(int64_t)
CHECK_EACH_OPERATION(double)

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_reduction_is_the_end_of_a_scan),
                                       cmocka_unit_test(combines_each_int32_t),
                                       cmocka_unit_test(combines_each_uint32_t),
                                       cmocka_unit_test(combines_each_int64_t), cmocka_unit_test(combines_each_double)};
    return RUN_DEVICE_TESTS(tests);
}
