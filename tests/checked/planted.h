/* Nams with one set of parameters, most of them with a planted bug, and what --checked must say of each. */
#ifndef NAM_TEST_PLANTED_H
#define NAM_TEST_PLANTED_H

#include "harness.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

enum { CELLS = 16, TILE = 8, GUARD = 4, UNTOUCHED = 7 };

typedef struct {
    const int *middle; /* points at element GUARD of a vector with CELLS + 2 * GUARD */
    nam_slice(int) parts[2];
    const int *missing;
} scene;

/* `in` holds its own indices. `all` lies between guards, `counts` has 4 zeros, and `one` is 1. */
#define PARAMETERS                                                                                         \
    const nam_space *s, int *out, nam_slice(int) in, nam_slice_mut(int) all, nam_slice_atomic(int) counts, \
        scene world, int one, NAM_TILE int tile[TILE]

typedef void planted_nam(PARAMETERS);

/* Returns what the wait does. Whatever happens, nothing may be written outside `all`. */
static inline nam_status run_planted(planted_nam *nam) {
    int indices[CELLS + 2 * GUARD], guarded[CELLS + 2 * GUARD];
    for (int i = 0; i < CELLS + 2 * GUARD; i++) indices[i] = i, guarded[i] = UNTOUCHED;
    nam_vec(int) out = nam_vec_new(test_device, int, CELLS), counts = nam_vec_new(test_device, int, 4);
    nam_vec(int) in = nam_vec_from(test_device, int, indices, CELLS + 2 * GUARD);
    nam_vec(int) all = nam_vec_from(test_device, int, guarded, CELLS + 2 * GUARD);
    scene world = {in.ptr + GUARD, {nam_sub(in.slice, 0, 3), nam_sub(in.slice, 0, 5)}, NULL};

    nam_flow *flow = nam_flow_begin(test_device);
    nam_run_unchecked(flow, nam, nam_tiled(nam_gpu_x(CELLS), TILE), out.cells, nam_sub(in.slice, 0, CELLS),
                      nam_sub(all.slice_mut, GUARD, GUARD + CELLS), counts.slice_atomic, world, 1, NAM_TILE_MEM);
    assert_ok(nam_flow_end(flow));
    nam_status status = nam_wait(test_device);
    assert_ok(nam_read(all, guarded));
    for (int i = 0; i < GUARD; i++) {
        assert_int_equal(guarded[i], UNTOUCHED);
        assert_int_equal(guarded[GUARD + CELLS + i], UNTOUCHED);
    }
    nam_vec_free(&out), nam_vec_free(&counts), nam_vec_free(&in), nam_vec_free(&all);
    return status;
}

static inline bool finds_races(void) { return strstr(nam_info(test_device)->driver, " cpu, "); }

static inline void expect_words(const char *words) {
    if (!strstr(test_errors.message, words)) fail_msg("no `%s` in: %s", words, test_errors.message);
}

/* Defines a test, and starts the definition of the nam that it runs. */
#define PLANT(name, ...)                            \
    static NAM void name##_nam(PARAMETERS);         \
    static void name(void **state) { __VA_ARGS__; } \
    static NAM void name##_nam(PARAMETERS)

#define SILENT(name) PLANT(name, assert_ok(run_planted(name##_nam)))

#endif
