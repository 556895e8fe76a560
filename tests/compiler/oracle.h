/* A test of the compiler is a function from a number to a number. It runs as a nam over awkward and random inputs, and
 * must give what a direct call gives.
 *
 *     AGREES(doubles) { return 2 * x; }
 */
#ifndef NAM_TEST_ORACLE_H
#define NAM_TEST_ORACLE_H

#include "harness.h"

#include <inttypes.h>

#define NOINLINE __attribute__((noinline))

typedef void one_to_one(const nam_space *, const uint64_t *, uint64_t *);

static inline uint64_t mix(uint64_t a, uint64_t b) { return (a ^ b ^ a >> 29) * 0x9E3779B97F4A7C15u + 1; }

static inline void check_against_direct_calls(one_to_one *nam) {
    enum { CELLS = 200 };
    uint64_t inputs[CELLS] = {0, 1, 2, 3, UINT64_MAX, INT64_MAX, 1ull << 63, UINT32_MAX, 1ull << 31, 1ull << 32};
    uint64_t results[CELLS];
    rng r = {7};
    for (size_t i = 10; i < CELLS; i++) inputs[i] = rng_next(&r) >> (i % 4 ? 0 : rng_below(&r, 64));
    nam_vec(uint64_t) in = nam_vec_from(test_device, uint64_t, inputs, CELLS), out = nam_vec_clone(in);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, nam, nam_gpu_x(CELLS), in.cells, out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, results));
    for (size_t i = 0; i < CELLS; i++) {
        nam_space at = nam_cpu_x(i, CELLS);
        uint64_t expected;
        nam(&at, &inputs[i], &expected);
        if (results[i] != expected)
            fail_msg("x = %#" PRIx64 " gives %#" PRIx64 ", and %#" PRIx64 " on the host", inputs[i], results[i],
                     expected);
    }
    nam_vec_free(&in);
    nam_vec_free(&out);
}

#define AGREES(name)                                                                                             \
    static uint64_t name##_of(uint64_t x);                                                                       \
    static NAM void name##_nam(const nam_space *s, const uint64_t *in, uint64_t *out) { *out = name##_of(*in); } \
    static void name(void **state) { check_against_direct_calls(name##_nam); }                                   \
    static uint64_t name##_of(uint64_t x)

#endif
