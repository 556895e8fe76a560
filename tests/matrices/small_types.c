/* __bf16, halves in collectives, and sums of products of bytes. */
#include "harness.h"

#include <math.h>
#include <string.h>

enum { COUNT = 4096 };

typedef struct {
    __bf16 x, y;
} Pair;

typedef struct {
    __bf16 sum, product, quotient, root, chain, chosen, negated, magnitude, of_double, of_int, of_half;
    Pair swapped;
    int16_t order;
    int32_t whole;
    float widened;
} Results;

NAM_TYPE(Results);

static __attribute__((noinline)) Pair swap(Pair both, __bf16 scale) { return (Pair){both.y * scale, both.x}; }
static __attribute__((noinline)) __bf16 larger(__bf16 x, __bf16 y) { return x > y ? x : y; }

static NAM void compute(const nam_space *s, const __bf16 *x, const __bf16 *y, const double *wide, __bf16 step,
                        Results *out) {
    __bf16 chain = 0, table[4] = {*x, *y, step, (__bf16)0.3f};
    for (size_t i = 0; i < s->x % 7; i++) chain += table[(i + s->x) % 4];
    *out = (Results){*x + *y,
                     *x * *y,
                     *x / *y,
                     (__bf16)sqrtf(fabsf(*x)),
                     chain,
                     larger(*x, *y),
                     -*x,
                     (__bf16)fabsf(*y),
                     (__bf16)*wide,
                     (__bf16)(int)(s->x * 37),
                     (__bf16)(float)(_Float16)(float)*x,
                     swap((Pair){*x, *y}, step),
                     (*x < *y) - (*x == step),
                     (int32_t)*x,
                     *y};
}

static void computes_in_bf16_as_the_host_does(void **state) {
    static __bf16 x[COUNT], y[COUNT];
    static double wide[COUNT];
    static Results found[COUNT], expected[COUNT];
    rng r = {1};
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = (__bf16)ldexp(rng_unit(&r) - 0.5, (int)rng_below(&r, 12)), y[i] = (__bf16)(rng_unit(&r) + 0.01);
        wide[i] = 1 + (double)(i % 64) / 256 + ((double)(i % 3) - 1) * 0x1p-40; /* at ties, and just beside them */
    }
    nam_vec(__bf16) on_x = nam_vec_from(test_device, __bf16, x, COUNT),
                    on_y = nam_vec_from(test_device, __bf16, y, COUNT);
    nam_vec(double) on_wide = nam_vec_from(test_device, double, wide, COUNT);
    nam_vec(Results) out = nam_vec_new(test_device, Results, COUNT);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, compute, nam_gpu_x(COUNT), on_x.cells, on_y.cells, on_wide.cells, (__bf16)1.5f, out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, found));
    for (size_t i = 0; i < COUNT; i++) {
        nam_space cell = nam_cpu_x(i, COUNT);
        compute(&cell, &x[i], &y[i], &wide[i], (__bf16)1.5f, &expected[i]);
        assert_memory_equal(&found[i], &expected[i], sizeof *found);
        assert_true((float)found[i].sum == nam_bf16_to(nam_bf16_from((float)x[i] + (float)y[i])));
        assert_true((double)found[i].of_double == nearbyint(wide[i] * 128) / 128 || wide[i] < 1);
    }
}

typedef struct {
    _Float16 total, before, least, mirrored, greatest;
} Combined;

NAM_TYPE(Combined);

static NAM void combine(const nam_space *s, const _Float16 *x, Combined *out) {
    nam_scanned(_Float16) scanned = nam_tile_scan(s, NAM_SUM, *x);
    _Static_assert(sizeof scanned.all == 2 && sizeof nam_shuffle(s, *x, 0) == 2, "halves stay halves");
    *out = (Combined){nam_tile_reduce(s, NAM_SUM, *x), scanned.exclusive, nam_tile_reduce(s, NAM_MIN, *x),
                      nam_shuffle(s, *x, nam_lane(s) ^ 1), nam_subgroup_reduce(s, NAM_MAX, *x)};
}

static _Float16 tree_sum(const _Float16 *x, size_t count) {
    size_t left = 1;
    while (2 * left < count) left *= 2;
    return count < 2 ? count ? *x : 0 : (_Float16)(tree_sum(x, left) + tree_sum(x + left, count - left));
}

static void combines_halves(void **state) {
    enum { TILE = 128 };
    _Float16 x[TILE];
    Combined found[TILE];
    rng r = {2};
    float least = INFINITY;
    for (size_t i = 0; i < TILE; i++) least = fminf(least, x[i] = (_Float16)(rng_unit(&r) * 9 - 3));
    nam_vec(_Float16) in = nam_vec_from(test_device, _Float16, x, TILE);
    nam_vec(Combined) out = nam_vec_new(test_device, Combined, TILE);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, combine, nam_tiled(nam_gpu_x(TILE), TILE), in.cells, out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, found));
    size_t lanes = nam_info(test_device)->subgroup_size;
    for (size_t i = 0; i < TILE; i++) {
        float greatest = -INFINITY;
        for (size_t lane = 0; lane < lanes; lane++) greatest = fmaxf(greatest, x[i / lanes * lanes + lane]);
        assert_true(found[i].total == tree_sum(x, TILE) && found[i].before == tree_sum(x, i));
        assert_true(found[i].least == least && found[i].greatest == greatest);
        assert_true(found[i].mirrored == x[lanes > 1 ? i ^ 1 : i]);
    }
}

typedef struct {
    _Alignas(16) int8_t weights[16];
    uint8_t pixels[16];
    uint32_t x, y;
    uint64_t both;
} Bytes;

typedef int32_t Dots[7];
NAM_TYPE(Bytes);
NAM_TYPE(Dots);

#define FOUR(term) (term(0) + term(8) + term(16) + term(24))

static NAM void take_dots(const nam_space *s, const Bytes *in, Dots *out) {
    int32_t mixed = (int32_t)s->x, squares = 0;
    for (int i = 0; i < 16; i++) mixed += in->pixels[i] * in->weights[i], squares += in->weights[i] * in->weights[i];
#define SIGNED(at) (int8_t)(in->x >> at) * (int8_t)(in->y >> at)
#define UNSIGNED(at) (in->x >> at & 255) * (uint8_t)(in->y >> at)
#define NIBBLES(at) (int)(in->x >> (at + 4) & 15) * (int8_t)(in->y >> at)
#define HALVES(at) (int8_t)(in->both >> at) * (int8_t)(in->both >> (at + 32))
#define CROSSED(at) (int8_t)(in->x >> at) * (int8_t)(in->y >> (24 - at))
    Dots dots = {mixed, squares, FOUR(SIGNED), (int32_t)FOUR(UNSIGNED), FOUR(NIBBLES), FOUR(HALVES), FOUR(CROSSED)};
    memcpy(out, dots, sizeof dots);
}

static void sums_products_of_bytes(void **state) {
    static Bytes bytes[COUNT];
    static Dots found[COUNT];
    rng r = {3};
    for (size_t i = 0; i < sizeof bytes; i++) ((uint8_t *)bytes)[i] = i < sizeof *bytes ? 0x80 : (uint8_t)rng_next(&r);
    nam_vec(Bytes) in = nam_vec_from(test_device, Bytes, bytes, COUNT);
    nam_vec(Dots) out = nam_vec_new(test_device, Dots, COUNT);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, take_dots, nam_gpu_x(COUNT), in.cells, out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, found));
    for (size_t i = 0; i < COUNT; i++) {
        nam_space cell = nam_cpu_x(i, COUNT);
        Dots expected;
        take_dots(&cell, &bytes[i], &expected);
        assert_memory_equal(found[i], expected, sizeof expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(computes_in_bf16_as_the_host_does),
                                       cmocka_unit_test(combines_halves), cmocka_unit_test(sums_products_of_bytes)};
    return RUN_DEVICE_TESTS(tests);
}
