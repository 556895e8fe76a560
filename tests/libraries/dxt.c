/* Texture compression: stb_dxt, which fits colours by power iteration and least squares. */
#include "harness.h"
#include "picture.h"

#include <string.h>

#define STB_DXT_STATIC
#define STB_DXT_IMPLEMENTATION
#include <stb/stb_dxt.h>

enum { CELLS = 2000, PIXELS = 16 };

typedef struct {
    _Alignas(4) uint8_t rgba[PIXELS * 4];
} input;

typedef struct {
    uint8_t bc1[8], bc3[16], bc5[16];
} output;

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    stb_compress_dxt_block(out->bc3, in->rgba, 1, STB_DXT_HIGHQUAL);
    stb_compress_dxt_block(out->bc1, in->rgba, 0, STB_DXT_NORMAL);
    stb_compress_bc5_block(out->bc5, in->rgba);
}

/* A block of one colour takes a path of its own. */
static void make_input(rng *random, size_t cell, input *in) {
    make_picture(random, in->rgba, PIXELS, 4);
    if (cell % 10 == 0)
        for (size_t i = 4; i < sizeof in->rgba; i++) in->rgba[i] = in->rgba[i - 4];
}

/* A BC3 block starts with its greatest alpha. */
static void check_output(const input *in, const output *out) {
    uint8_t greatest = 0;
    for (size_t i = 3; i < sizeof in->rgba; i += 4)
        if (in->rgba[i] > greatest) greatest = in->rgba[i];
    assert_int_equal(out->bc3[0], greatest);
}

#include "compare.h"
