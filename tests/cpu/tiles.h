/* Compares a nam that reduces over its tile with direct calls of what it does before and after, for tiles that hold
 * gangs of every width, and bounds that fall inside gangs and between them. */
#ifndef NAM_TEST_TILES_H
#define NAM_TEST_TILES_H

#include "harness.h"

enum { TILES = 2, WIDEST_TILE = 256, NUMBERS = 40000 };

#define PHASE_PARAMETERS const nam_space *s, const uint32_t *a, size_t n, size_t k, uint32_t h
typedef uint32_t Phase(PHASE_PARAMETERS);
typedef void TileLauncher(nam_flow *flow, nam_space space, nam_slice(uint32_t) a, size_t n, size_t k, uint32_t *out);

/* Follows the definitions of name_before and name_after. */
#define TILE_NAM(name)                                                                                         \
    static NAM void name##_nam(const nam_space *s, nam_slice(uint32_t) a, size_t n, size_t k, uint32_t *out) { \
        uint32_t h = name##_before(s, a.ptr, n, k, 1);                                                         \
        *out = name##_after(s, a.ptr, n, k, h ^ nam_tile_reduce(s, NAM_SUM, h));                               \
    }                                                                                                          \
    static void name##_launch(nam_flow *flow, nam_space space, nam_slice(uint32_t) a, size_t n, size_t k,      \
                              uint32_t *out) {                                                                 \
        nam_run(flow, name##_nam, space, a, n, k, out);                                                        \
    }                                                                                                          \
    static void name(void **state) { check_tiles(name##_launch, name##_before, name##_after); }

static inline void call_directly(Phase *before, Phase *after, size_t width, const uint32_t *a, size_t n, size_t k,
                                 uint32_t *out) {
    uint32_t sums[TILES] = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t x = 0; x < TILES * width; x++) {
            nam_space at = nam_tiled(nam_cpu_x(x, TILES * width), width);
            out[x] = pass ? after(&at, a, n, k, out[x] ^ sums[x / width]) : before(&at, a, n, k, 1);
            if (!pass) sums[x / width] += out[x];
        }
    }
}

static inline void check_tiles(TileLauncher *launch, Phase *before, Phase *after) {
    static const size_t widths[] = {16, 64, 80, 200, WIDEST_TILE}, bounds[] = {0, 1, 63, 64, 65, 128, 700};
    static const size_t lengths[] = {0, 5, 64, 150};
    static uint32_t numbers[NUMBERS];
    rng r = {9};
    for (size_t i = 0; i < NUMBERS; i++) numbers[i] = (uint32_t)rng_next(&r);
    nam_vec(uint32_t) a = nam_vec_from(test_device, uint32_t, numbers, NUMBERS);
    for (size_t trial = 0; trial < COUNT_OF(widths) * COUNT_OF(bounds); trial++) {
        size_t width = widths[trial % COUNT_OF(widths)], n = bounds[trial % COUNT_OF(bounds)];
        size_t k = lengths[trial % COUNT_OF(lengths)];
        uint32_t got[TILES * WIDEST_TILE], wanted[TILES * WIDEST_TILE];
        call_directly(before, after, width, numbers, n, k, wanted);
        nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, TILES *width);
        nam_flow *flow = nam_flow_begin(test_device);
        launch(flow, nam_tiled(nam_gpu_x(TILES * width), width), a.slice, n, k, out.cells);
        assert_ok(nam_flow_end(flow));
        assert_ok(nam_read(out, got));
        assert_memory_equal(got, wanted, TILES * width * sizeof *got);
        nam_vec_free(&out);
    }
    nam_vec_free(&a);
}

#endif
