/* The algorithms against plain loops, at lengths around their rounds and chunks. */
#include "runtime/common.h"

#include <math.h>

enum { MOST = 40001 };

static const size_t lengths[] = {0, 1, 1025, 8192, MOST};
static rng r = {5};

#define EACH_LENGTH(len) for (size_t at_ = 0, len; at_ < COUNT_OF(lengths) && (len = lengths[at_], true); at_++)

/* Small integers, which floats add exactly in any order. The views start `skip` elements into their vectors. */
#define NUMBER_TEST(T, lowest, highest)                                                                            \
    static void reduces_and_scans_##T(void **state) {                                                              \
        static T values[MOST + 1], want[MOST + 1], got[MOST];                                                      \
        EACH_LENGTH(len) for (nam_op op = NAM_SUM; op <= NAM_MAX; op++) {                                          \
            size_t skip = len == 1025;                                                                             \
            const T *own = values + skip;                                                                          \
            for (size_t i = 0; i <= len; i++)                                                                      \
                values[i] = (T)((int)rng_below(&r, op == NAM_SUM ? 9 : 2 * i + 1) - (op == NAM_SUM ? 4 : (int)i)); \
            T dot = 0;                                                                                             \
            want[0] = op == NAM_SUM ? 0 : op == NAM_MIN ? highest : lowest;                                        \
            for (size_t i = 0; i < len; i++) {                                                                     \
                want[i + 1] = op == NAM_SUM                           ? want[i] + own[i]                           \
                              : (op == NAM_MIN) == (own[i] < want[i]) ? own[i]                                     \
                                                                      : want[i];                                   \
                if (op == NAM_SUM) dot += own[i] * values[i];                                                      \
            }                                                                                                      \
            nam_vec(T) v = nam_vec_from(test_device, T, values, len + 1), out = nam_vec_new(test_device, T, len);  \
            nam_vec(T) results = nam_vec_new(test_device, T, 2);                                                   \
            nam_slice_mut(T) view = nam_sub(v.slice_mut, skip, skip + len);                                        \
            nam_flow *flow = nam_flow_begin(test_device);                                                          \
            nam_reduce(flow, nam_sub(results.slice_mut, 0, 1), op, view);                                          \
            if (op == NAM_SUM) nam_dot(flow, nam_sub(results.slice_mut, 1, 2), view, nam_sub(v.slice, 0, len));    \
            nam_inclusive_scan(flow, out, op, view);                                                               \
            nam_exclusive_scan(flow, view, op, view);                                                              \
            assert_ok(nam_flow_end(flow));                                                                         \
            assert_ok(nam_read(results, got));                                                                     \
            assert_true(got[0] == want[len] && got[1] == dot);                                                     \
            assert_ok(nam_read(out, got));                                                                         \
            assert_memory_equal(got, want + 1, len * sizeof(T));                                                   \
            assert_ok(nam_read(view, got));                                                                        \
            assert_memory_equal(got, want, len * sizeof(T));                                                       \
        }                                                                                                          \
    }

NUMBER_TEST(int32_t, INT32_MIN, INT32_MAX)
NUMBER_TEST(uint32_t, 0, UINT32_MAX)
NUMBER_TEST(int64_t, INT64_MIN, INT64_MAX)
NUMBER_TEST(uint64_t, 0, UINT64_MAX)
NUMBER_TEST(float, -INFINITY, INFINITY)
NUMBER_TEST(double, -INFINITY, INFINITY)

/* Each round draws from more of the listed values, so that there are ties, and the rarest decides. */
#define EXTREMES_TEST(T, ...)                                                                              \
    static void finds_extremes_of_##T(void **state) {                                                      \
        static const T listed[] = {__VA_ARGS__};                                                           \
        static T values[MOST];                                                                             \
        nam_vec(uint64_t) places = nam_vec_new(test_device, uint64_t, 2);                                  \
        EACH_LENGTH(len) for (size_t rarest = 0; rarest < COUNT_OF(listed); rarest++) {                    \
            uint64_t want[2] = {len, len}, got[2];                                                         \
            for (size_t i = 0; i < len; i++) {                                                             \
                values[i] = listed[rarest && rng_below(&r, len / 3 + 1) ? rng_below(&r, rarest) : rarest]; \
                if (isnan((double)values[i])) continue;                                                    \
                if (want[0] == len || values[i] > values[want[0]]) want[0] = i;                            \
                if (want[1] == len || values[i] < values[want[1]]) want[1] = i;                            \
            }                                                                                              \
            nam_vec(T) v = nam_vec_from(test_device, T, values, len);                                      \
            assert_ok(RUN_FLOW(test_device, nam_argmax(flow, nam_sub(places.slice_mut, 0, 1), v);          \
                               nam_argmin(flow, nam_sub(places.slice_mut, 1, 2), v.slice)));               \
            assert_ok(nam_read(places, got));                                                              \
            assert_memory_equal(got, want, sizeof got);                                                    \
            nam_vec_free(&v);                                                                              \
        }                                                                                                  \
    }

EXTREMES_TEST(uint32_t, 0, 7, 1u << 31, UINT32_MAX)
EXTREMES_TEST(int32_t, INT32_MAX, 0, -1, INT32_MIN)
EXTREMES_TEST(uint64_t, UINT64_MAX, 1ull << 63, 1ull << 32, 0)
EXTREMES_TEST(int64_t, INT64_MIN, -1, 0, INT64_MAX)
EXTREMES_TEST(float, NAN, -NAN, -0.0f, 0.0f, 0x1p-149f, -1, -2, INFINITY, -INFINITY)
EXTREMES_TEST(double, NAN, -INFINITY, -2, -1, -0.0, 0.0, 0x1p-1074, INFINITY)

static void sum_and_scan_on(nam_device *device, const float *values, float *got) {
    nam_vec(float) v = nam_vec_from(device, float, values, MOST + 1);
    nam_slice_mut(float) head = nam_sub(v.slice_mut, 0, MOST), last = nam_sub(v.slice_mut, MOST, MOST + 1);
    assert_ok(RUN_FLOW(device, nam_reduce(flow, last, NAM_SUM, head); nam_inclusive_scan(flow, head, NAM_SUM, head)));
    assert_ok(nam_read(v, got));
}

static void float_sums_have_the_same_bits_on_the_cpu(void **state) {
    static float values[MOST + 1], here[MOST + 1], there[MOST + 1];
    for (size_t i = 0; i < MOST; i++) values[i] = (float)(rng_unit(&r) - 0.3);
    nam_device *cpu = nam_open(&(nam_options){.device = "cpu"});
    sum_and_scan_on(test_device, values, here);
    sum_and_scan_on(cpu, values, there);
    nam_close(cpu);
    assert_memory_equal(here, there, sizeof here);
}

typedef struct {
    uint8_t bytes[3];
} trio;
NAM_TYPE(trio);

#define COMPACTION_TEST(T)                                                                                    \
    static void compacts_##T(void **state) {                                                                  \
        static T values[MOST], want[MOST], got[MOST];                                                         \
        static bool keep[MOST];                                                                               \
        EACH_LENGTH(len) {                                                                                    \
            uint64_t kept = 0, counted;                                                                       \
            memset(want, 0, sizeof want);                                                                     \
            for (size_t i = 0; i < len; i++) {                                                                \
                memcpy(&values[i], &(uint64_t){rng_next(&r)}, sizeof(T));                                     \
                if ((keep[i] = rng_below(&r, 3))) want[kept++] = values[i];                                   \
            }                                                                                                 \
            nam_vec(T) v = nam_vec_from(test_device, T, values, len), out = nam_vec_new(test_device, T, len); \
            nam_vec(bool) flags = nam_vec_from(test_device, bool, keep, len);                                 \
            nam_vec(uint64_t) count = nam_vec_from(test_device, uint64_t, &(uint64_t){7}, 1);                 \
            assert_ok(RUN_FLOW(test_device, nam_compact(flow, out, count, v, flags)));                        \
            assert_ok(nam_read(count, &counted));                                                             \
            assert_int_equal(counted, kept);                                                                  \
            assert_ok(nam_read(out, got));                                                                    \
            assert_memory_equal(got, want, len * sizeof(T));                                                  \
        }                                                                                                     \
    }

COMPACTION_TEST(trio)
COMPACTION_TEST(uint64_t)

#define HISTOGRAM_TEST(T, bins)                                                                                     \
    static void counts_##T(void **state) {                                                                          \
        static T keys[MOST];                                                                                        \
        nam_vec(uint32_t) counts = nam_vec_new(test_device, uint32_t, bins);                                        \
        EACH_LENGTH(len) {                                                                                          \
            uint32_t want[bins] = {0}, got[bins];                                                                   \
            for (size_t i = 0; i < len; i++) {                                                                      \
                keys[i] = (T)((int)rng_below(&r, (bins) + 20) - 10);                                                \
                if ((uint32_t)keys[i] < (bins)) want[keys[i]]++;                                                    \
            }                                                                                                       \
            assert_ok(RUN_FLOW(test_device, nam_histogram(flow, counts, nam_vec_from(test_device, T, keys, len)))); \
            assert_ok(nam_read(counts, got));                                                                       \
            assert_memory_equal(got, want, sizeof got);                                                             \
        }                                                                                                           \
    }

HISTOGRAM_TEST(uint8_t, 200)
HISTOGRAM_TEST(int32_t, 3000)
HISTOGRAM_TEST(uint32_t, 70000)

/* The values are the keys' first places, so rising keys with rising places among equals prove it a stable sort. */
#define SORT_TEST(T, V, random)                                                                                \
    static void sorts_##T(void **state) {                                                                      \
        static T keys[MOST], got[MOST], alone[MOST];                                                           \
        static V places[MOST];                                                                                 \
        const V spread = (V)0x100000001;                                                                       \
        EACH_LENGTH(len) {                                                                                     \
            for (size_t i = 0; i < len; i++) {                                                                 \
                keys[i] = i && !rng_below(&r, 3) ? keys[rng_below(&r, i)] : (T)(random);                       \
                places[i] = (V)i * spread;                                                                     \
            }                                                                                                  \
            nam_vec(T) k = nam_vec_from(test_device, T, keys, len), twin = nam_vec_new(test_device, T, len);   \
            nam_vec(V) v = nam_vec_from(test_device, V, places, len);                                          \
            assert_ok(RUN_FLOW(test_device, nam_sort(flow, twin, k); nam_sort_pairs(flow, k, v, k, v)));       \
            assert_true(!nam_read(k, got) && !nam_read(v, places) && !nam_read(twin, alone));                  \
            assert_memory_equal(got, alone, len * sizeof(T));                                                  \
            for (size_t i = 0; i < len; i++) {                                                                 \
                assert_true(places[i] % spread == 0 && places[i] / spread < len &&                             \
                            got[i] == keys[places[i] / spread]);                                               \
                assert_true(!i || got[i - 1] < got[i] || (got[i - 1] == got[i] && places[i - 1] < places[i])); \
            }                                                                                                  \
        }                                                                                                      \
    }

SORT_TEST(uint32_t, uint32_t, rng_next(&r))
SORT_TEST(int32_t, uint64_t, rng_next(&r))
SORT_TEST(float, uint32_t, rng_unit(&r) - 0.5)
SORT_TEST(uint64_t, uint32_t, rng_next(&r))
SORT_TEST(int64_t, uint32_t, rng_next(&r))
SORT_TEST(double, uint64_t, rng_unit(&r) - 0.5)

static void a_replay_keeps_its_scratch(void **state) {
    nam_vec(float) v = nam_vec_new(test_device, float, 5);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_sort(flow, v, v);
    nam_replay *replay = nam_flow_keep(flow);
    for (int run = 1; run <= 2; run++) {
        float got[5], x = (float)run;
        assert_ok(nam_write(v, (float[]){NAN, 0.0f, x, -0.0f, -INFINITY}));
        assert_ok(nam_replay_run(replay));
        assert_ok(nam_read(v, got));
        assert_memory_equal(got, ((float[]){-INFINITY, -0.0f, 0.0f, x, NAN}), sizeof got);
    }
    nam_replay_free(replay);
}

static void scratch_ends_with_its_flow(void **state) {
    nam_vec(uint32_t) scratch;
    assert_ok(RUN_FLOW(test_device, scratch = nam_flow_scratch(flow, uint32_t, 4); nam_fill(flow, scratch, 1)));
    assert_refused(1011, "freed", nam_fill(flow, scratch, 1));
    assert_refused(3002, "scratch", (void)nam_flow_scratch(flow, uint32_t, SIZE_MAX / 2));
}

static void errors_name_the_users_call(void **state) {
    nam_vec(uint32_t) a = nam_vec_new(test_device, uint32_t, 10), b = nam_vec_new(test_device, uint32_t, 9);
    nam_vec(uint32_t) none = {.len = 10};
    assert_refused(2005, "has 9 elements, and needs 1", nam_reduce(flow, b, NAM_SUM, a));
    assert_refused(2005, "needs 10", nam_inclusive_scan(flow, b, NAM_SUM, a));
    assert_refused(2005, "needs 10", nam_sort_pairs(flow, a, b, a, b));
    nam_vec(uint64_t) places = nam_vec_new(test_device, uint64_t, 2);
    assert_refused(2005, "nam_argmax has 2 elements", nam_argmax(flow, places, a));
    assert_refused(1011, "no nam_op", nam_inclusive_scan(flow, a, (nam_op)7, a));
    assert_refused(1007, "overlap",
                   nam_inclusive_scan(flow, nam_sub(a.slice_mut, 1, 10), NAM_SUM, nam_sub(a.slice, 0, 9)));
    assert_refused(1007, "overlap", nam_sort_pairs(flow, a, a, a, a));
    assert_refused(1011, "NULL", nam_sort(flow, none, none));
    nam_sort(NULL, a, a);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reduces_and_scans_int32_t),
        cmocka_unit_test(reduces_and_scans_uint32_t),
        cmocka_unit_test(reduces_and_scans_int64_t),
        cmocka_unit_test(reduces_and_scans_uint64_t),
        cmocka_unit_test(reduces_and_scans_float),
        cmocka_unit_test(reduces_and_scans_double),
        cmocka_unit_test(finds_extremes_of_uint32_t),
        cmocka_unit_test(finds_extremes_of_int32_t),
        cmocka_unit_test(finds_extremes_of_uint64_t),
        cmocka_unit_test(finds_extremes_of_int64_t),
        cmocka_unit_test(finds_extremes_of_float),
        cmocka_unit_test(finds_extremes_of_double),
        cmocka_unit_test(float_sums_have_the_same_bits_on_the_cpu),
        cmocka_unit_test(compacts_trio),
        cmocka_unit_test(compacts_uint64_t),
        cmocka_unit_test(counts_uint8_t),
        cmocka_unit_test(counts_int32_t),
        cmocka_unit_test(counts_uint32_t),
        cmocka_unit_test(sorts_uint32_t),
        cmocka_unit_test(sorts_int32_t),
        cmocka_unit_test(sorts_float),
        cmocka_unit_test(sorts_uint64_t),
        cmocka_unit_test(sorts_int64_t),
        cmocka_unit_test(sorts_double),
        cmocka_unit_test(a_replay_keeps_its_scratch),
        cmocka_unit_test(scratch_ends_with_its_flow),
        cmocka_unit_test(errors_name_the_users_call),
    };
    return RUN_DEVICE_TESTS(tests);
}
