/* Fragments. The factors are small whole numbers, so that every order of addition gives the same sums. */
#include "harness.h"

#include <assert.h>
#include <nam/matrix.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = NAM_FRAGMENT_SIDE, ROOM = 8192, PATCH = 2 };

/* Where the matrices lie. Each subgroup has PATCH by PATCH fragments of c, to the right of the one before. */
typedef struct {
    size_t k, first, lda, ldb, ldc;
    bool transposes_a, transposes_b, transposes_c;
} Places;

#define PRODUCT(name, T, Sum)                                                                                       \
    static NAM void name(const nam_space *s, nam_slice_mut(Sum) c, nam_slice(T) a, nam_slice(T) b, Places at) {     \
        size_t left = s->x / nam_subgroup_size(s) * PATCH * SIDE;                                                   \
        nam_fragment_c(Sum) sums[PATCH];                                                                            \
        for (size_t j = 0; j < PATCH; j++) nam_fragment_fill(s, &sums[j], 3);                                       \
        for (size_t k = 0; k < at.k; k += nam_fragment_depth(T)) {                                                  \
            nam_fragment_a(T) x;                                                                                    \
            nam_fragment_b(T) y;                                                                                    \
            if (at.transposes_a)                                                                                    \
                nam_fragment_load_transposed(s, &x, a.ptr + at.first + k * at.lda, at.lda);                         \
            else                                                                                                    \
                nam_fragment_load(s, &x, a.ptr + at.first + k, at.lda);                                             \
            for (size_t j = 0; j < PATCH; j++) {                                                                    \
                if (at.transposes_b)                                                                                \
                    nam_fragment_load_transposed(s, &y, b.ptr + at.first + (left + j * SIDE) * at.ldb + k, at.ldb); \
                else                                                                                                \
                    nam_fragment_load(s, &y, b.ptr + at.first + k * at.ldb + left + j * SIDE, at.ldb);              \
                nam_fragment_multiply_add(s, &sums[j], &x, &y);                                                     \
            }                                                                                                       \
        }                                                                                                           \
        for (size_t j = 0; j < PATCH; j++) {                                                                        \
            if (at.transposes_c)                                                                                    \
                nam_fragment_store_transposed(s, &sums[j], c.ptr + at.first + (left + j * SIDE) * at.ldc, at.ldc);  \
            else                                                                                                    \
                nam_fragment_store(s, &sums[j], c.ptr + at.first + left + j * SIDE, at.ldc);                        \
        }                                                                                                           \
    }

PRODUCT(multiply_halves, _Float16, float)
PRODUCT(multiply_bf16, nam_bf16, float)
PRODUCT(multiply_bytes, int8_t, int32_t)

static size_t lanes(void) { return nam_info(test_device)->subgroup_size; }
static nam_space subgroups(size_t count) { return nam_tiled(nam_gpu_x(count * lanes()), count * lanes()); }

static Places random_places(rng *r) {
    bool is_aligned = rng_below(r, 3);
    uint64_t bits = rng_next(r);
    return (Places){32 * rng_below(r, 3),
                    is_aligned ? 16 : rng_below(r, 9),
                    is_aligned ? 80 : 64 + rng_below(r, 9),
                    is_aligned ? 64 : 64 + rng_below(r, 9),
                    is_aligned ? 96 : 64 + rng_below(r, 9),
                    bits & 1,
                    bits & 2,
                    bits & 4};
}

static size_t place(Places at, size_t step, bool transposes, size_t row, size_t column) {
    return at.first + (transposes ? column * step + row : row * step + column);
}

static void expect_product(Places at, const int8_t *a, const int8_t *b, int32_t *c) {
    memset(c, 0, ROOM * sizeof *c);
    for (size_t i = 0; i < SIDE; i++) {
        for (size_t j = 0; j < 2 * PATCH * SIDE; j++) {
            int32_t sum = 3;
            for (size_t k = 0; k < at.k; k++)
                sum += a[place(at, at.lda, at.transposes_a, i, k)] * b[place(at, at.ldb, at.transposes_b, k, j)];
            c[place(at, at.ldc, at.transposes_c, i, j)] = sum;
        }
    }
}

#define CHECK_PRODUCTS(nam, T, Sum, convert)                                                                           \
    static int8_t numbers[2][ROOM];                                                                                    \
    static T factors[2][ROOM];                                                                                         \
    static int32_t expected[ROOM];                                                                                     \
    static Sum found[ROOM];                                                                                            \
    rng r = {sizeof(T)};                                                                                               \
    for (size_t i = 0; i < ROOM; i++)                                                                                  \
        for (size_t side = 0; side < 2; side++) factors[side][i] = convert(numbers[side][i] = (int8_t)rng_next(&r));   \
    nam_vec(T) a = nam_vec_from(test_device, T, factors[0], ROOM), b = nam_vec_from(test_device, T, factors[1], ROOM); \
    for (int round = 0; round < 24; round++) {                                                                         \
        Places at = random_places(&r);                                                                                 \
        nam_vec(Sum) c = nam_vec_new(test_device, Sum, ROOM);                                                          \
        nam_flow *flow = nam_flow_begin(test_device);                                                                  \
        nam_run_unchecked(flow, nam, subgroups(2), c.slice_mut, a.slice, b.slice, at);                                 \
        assert_ok(nam_flow_end(flow));                                                                                 \
        assert_ok(nam_read(c, found));                                                                                 \
        expect_product(at, numbers[0], numbers[1], expected);                                                          \
        for (size_t i = 0; i < ROOM; i++) assert_int_equal((int32_t)found[i], expected[i]);                            \
        memset(found, 0, sizeof found);                                                                                \
        for (size_t x = 0; x < 2; x++) {                                                                               \
            nam_space cell = nam_cpu_x(x, 2);                                                                          \
            nam(&cell, (nam_slice_mut(Sum)){found, ROOM}, (nam_slice(T)){factors[0], ROOM},                            \
                (nam_slice(T)){factors[1], ROOM}, at);                                                                 \
        }                                                                                                              \
        for (size_t i = 0; i < ROOM; i++) assert_int_equal((int32_t)found[i], expected[i]);                            \
    }

static void multiplies_halves(void **state) { CHECK_PRODUCTS(multiply_halves, _Float16, float, (_Float16)) }
static void multiplies_bf16(void **state) { CHECK_PRODUCTS(multiply_bf16, nam_bf16, float, nam_bf16_from) }
static void multiplies_bytes(void **state) { CHECK_PRODUCTS(multiply_bytes, int8_t, int32_t, (int8_t)) }

static nam_fragment_b(_Float16) dequantize(const nam_space *s, const uint8_t *nibbles) {
    nam_fragment_b(_Float16) weights = {0};
    nam_fragment_map(s, &weights, old, k, j, old + (_Float16)((nibbles[k * 8 + j / 2] >> j % 2 * 4 & 15) - 8));
    return weights;
}

/* Two layers of a network, whose weights have four bits. The hidden one passes through tile memory. */
static NAM void two_layers(const nam_space *s, nam_slice(uint8_t) nibbles, nam_slice(float) bias, bool clamps,
                           nam_slice_atomic(int32_t) row_sums) {
    NAM_TILE _Float16 inputs[SIDE][SIDE + 8];
    NAM_TILE float hidden[SIDE][SIDE];
    assert(bias.len == SIDE);
    for (size_t i = s->cell_x; i < SIDE * SIDE; i += s->tile_size_x) inputs[i / SIDE][i % SIDE] = (_Float16)(i % 5);
    nam_sync(s);
    nam_fragment_a(_Float16) x;
    nam_fragment_b(_Float16) weights = dequantize(s, nibbles.ptr);
    nam_fragment_c(float) sums = {0}, clamped;
    nam_fragment_load(s, &x, inputs[0], SIDE + 8);
    nam_fragment_multiply_add(s, &sums, &x, &weights);
    nam_fragment_map(s, &sums, sum, i, j, sum + bias.ptr[j]);
    clamped = sums;
    nam_fragment_map(s, &clamped, sum, i, j, sum > 0 ? sum : 0);
    if (clamps) sums = clamped;
    nam_fragment_store_transposed(s, &sums, hidden[0], SIDE);
    nam_sync(s);
    nam_fragment_map(s, &x, old, i, k, (_Float16)hidden[k][i]);
    nam_fragment_multiply_add(s, &sums, &x, &weights);
    nam_fragment_map(s, &sums, sum, i, j, (row_sums.ptr[i] += (int32_t)sum, sum));
}

static void fuses_work_around_products(void **state) {
    uint8_t nibbles[SIDE * SIDE / 2];
    float bias[SIDE];
    rng r = {5};
    for (size_t i = 0; i < COUNT_OF(nibbles); i++) nibbles[i] = (uint8_t)rng_next(&r);
    for (size_t i = 0; i < SIDE; i++) bias[i] = (float)rng_below(&r, 50);
    nam_vec(uint8_t) weights = nam_vec_from(test_device, uint8_t, nibbles, COUNT_OF(nibbles));
    nam_vec(float) biases = nam_vec_from(test_device, float, bias, SIDE);
    for (int clamps = 0; clamps < 2; clamps++) {
        _Atomic int32_t expected[SIDE] = {0};
        int32_t found[SIDE];
        nam_space cell = nam_cpu_x(0, 1);
        two_layers(&cell, (nam_slice(uint8_t)){nibbles, COUNT_OF(nibbles)}, (nam_slice(float)){bias, SIDE}, clamps,
                   (nam_slice_atomic(int32_t)){expected, SIDE});
        nam_vec(int32_t) sums = nam_vec_new(test_device, int32_t, SIDE);
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, two_layers, subgroups(1), weights.slice, biases.slice, clamps, sums.slice_atomic);
        assert_ok(nam_flow_end(flow));
        assert_ok(nam_read(sums, found));
        assert_int_not_equal(found[0], 0);
        assert_memory_equal(found, expected, sizeof found);
    }
}

static void refuses_a_tile_of_broken_subgroups(void **state) {
    if (lanes() == 1) skip();
    nam_vec(int8_t) a = nam_vec_new(test_device, int8_t, ROOM);
    nam_vec(int32_t) c = nam_vec_new(test_device, int32_t, ROOM);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run_unchecked(flow, multiply_bytes, nam_tiled(nam_gpu_x(3), 3), c.slice_mut, a.slice, a.slice, (Places){0});
    assert_int_equal(nam_flow_end(flow), NAM_ERROR_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(multiplies_halves), cmocka_unit_test(multiplies_bf16),
                                       cmocka_unit_test(multiplies_bytes), cmocka_unit_test(fuses_work_around_products),
                                       cmocka_unit_test(refuses_a_tile_of_broken_subgroups)};
    return RUN_DEVICE_TESTS(tests);
}
