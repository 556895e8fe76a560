/* On a device that lacks one feature, or all, each nam of a file gives what a direct call gives or is refused by the
 * feature's name. The validation layer sees any use of a feature that is off. */
#include "common.h"

#include <stdatomic.h>
#include <stdio.h>

enum { CELLS = 8 };

typedef struct {
    _Atomic uint64_t wide;
    _Atomic double twice;
    _Atomic float single;
    uint32_t word;
    double real;
    _Float16 half;
    uint16_t shorts[2];
    uint8_t bytes[2];
} sample;
NAM_TYPE(sample);

#define DEFINE(name) static NAM void name(const nam_space *s, nam_slice_mut(sample) all, NAM_TILE uint64_t tile[2])
#define OWN all.ptr[s->x]

DEFINE(words) { OWN.word = OWN.word * 3 + 1; }
DEFINE(bytes) { OWN.bytes[OWN.word % 2] = (uint8_t)(OWN.bytes[0] * 77 + 1); }
DEFINE(shorts) { OWN.shorts[OWN.word % 2] = (uint16_t)(OWN.shorts[0] * 7777 + 1); }
DEFINE(halves) { OWN.half = OWN.half * OWN.half + 1; }
DEFINE(doubles) { OWN.real = OWN.real / 3 + 1; }
DEFINE(wide_atomics) { all.ptr[0].wide += (uint64_t)OWN.word << 31; }
DEFINE(float_atomics) { all.ptr[0].single += (float)OWN.word; }
DEFINE(double_atomics) { all.ptr[0].twice += OWN.word; }
DEFINE(ballots) { OWN.word = (uint32_t)nam_ballot(s, OWN.word % 2); }

DEFINE(tile_atomics) {
    _Atomic uint64_t *count = (_Atomic uint64_t *)&tile[OWN.word % 2];
    *count = UINT32_MAX;
    *count += OWN.word;
    OWN.word = (uint32_t)(*count >> 31);
}

/* What a device needs an explicit layout of workgroup memory for. */
DEFINE(tile_as_bytes) {
    tile[0] = tile[1] = 0x0807060504030201;
    ((uint8_t *)tile)[OWN.word % 16] = 0xFF;
    nam_sync(s);
    OWN.word = (uint32_t)(tile[0] >> 8);
}

typedef void sampler(const nam_space *s, nam_slice_mut(sample) all, uint64_t tile[2]);

static sampler *const nams[] = {bytes,          shorts,  halves,       doubles,       wide_atomics, float_atomics,
                                double_atomics, ballots, tile_atomics, tile_as_bytes, words};

/* False if it is refused. */
static bool runs_right(nam_device *device, sampler *nam) {
    sample expected[CELLS] = {0}, got[CELLS];
    for (uint32_t i = 0; i < CELLS; i++) {
        expected[i].word = expected[i].shorts[0] = expected[i].bytes[0] = (uint8_t)(i + 1);
        expected[i].real = expected[i].half = (_Float16)i;
    }
    nam_vec(sample) v = nam_vec_from(device, sample, expected, CELLS);
    nam_status status =
        RUN_FLOW(device, nam_run_unchecked(flow, nam, nam_tiled(nam_gpu_x(CELLS), 1), v.slice_mut, NAM_TILE_MEM));
    for (size_t x = 0; x < CELLS && !status; x++) {
        nam_space point = nam_cpu_x(x, CELLS);
        nam(&point, (nam_slice_mut(sample)){expected, CELLS}, (uint64_t[2]){0});
    }
    assert_true(status == NAM_OK || status == NAM_ERROR_MISSING_FEATURE);
    assert_ok(nam_read(v, got));
    assert_memory_equal(got, expected, sizeof got);
    return !status;
}

/* Gives a bit for each nam that is refused. Those not in `lacking` must name the feature. */
static unsigned refused_without(const char *disable, const char *feature, unsigned lacking) {
    nam_device *device = open_lesser(disable, (nam_options){0});
    char naming[64];
    snprintf(naming, sizeof naming, " %s (", feature);
    unsigned refused = 0;
    for (size_t i = 0; i < COUNT_OF(nams); i++) {
        if (runs_right(device, nams[i])) continue;
        refused |= 1u << i;
        assert_ptr_not_equal(nams[i], words);
        if (*feature && !(lacking >> i & 1) && !strstr(test_errors.message, naming))
            fail_msg("%s", test_errors.message);
    }
    nam_close(device);
    return refused;
}

static void each_feature_takes_only_its_own_nams(void **state) {
    static const char *const features[] = {"float16",
                                           "float64",
                                           "int8",
                                           "int16",
                                           "storage8",
                                           "storage16",
                                           "atomic64",
                                           "tile-atomic64",
                                           "atomic-add-float32",
                                           "atomic-add-float64",
                                           "subgroups"};
    unsigned lacking = refused_without("", "", 0), by_any = 0;
    for (size_t i = 0; i < COUNT_OF(features); i++) by_any |= refused_without(features[i], features[i], lacking);
    assert_true(by_any != lacking);
    assert_int_equal(refused_without("features,large-limits," STAGED_MEMORY, "", 0) & by_any, by_any);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_feature_takes_only_its_own_nams)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
