/* Noise: stb_perlin, with its constant tables and float arithmetic. */
#include "harness.h"

#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_perlin.h>

enum { CELLS = 4000 };

typedef struct {
    float x, y, z;
    int octaves, seed;
} input;

typedef struct {
    float plain, wrapped, ridge, fbm, turbulence;
} output;

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    out->plain = stb_perlin_noise3_seed(in->x, in->y, in->z, 0, 16, 0, in->seed);
    out->wrapped = stb_perlin_noise3_wrap_nonpow2(in->x, in->y, in->z, 3, 7, in->octaves, (uint8_t)in->seed);
    out->ridge = stb_perlin_ridge_noise3(in->x, in->y, in->z, 2.0f, 0.5f, 1.0f, in->octaves);
    out->fbm = stb_perlin_fbm_noise3(in->x, in->y, in->z, 1.9f, 0.6f, in->octaves);
    out->turbulence = stb_perlin_turbulence_noise3(in->x, in->y, in->z, 2.1f, 0.4f, in->octaves);
}

static float coordinate(rng *random) { return (float)(rng_unit(random) * 200 - 100); }

static void make_input(rng *random, size_t cell, input *in) {
    *in = (input){.octaves = 1 + (int)(cell % 8), .seed = (int)rng_below(random, 256)};
    in->x = coordinate(random);
    in->y = coordinate(random);
    in->z = coordinate(random);
}

static void check_output(const input *in, const output *out) {
    assert_true(fabsf(out->plain) < 1.1f);
    assert_true(out->turbulence > 0);
}

#include "compare.h"
