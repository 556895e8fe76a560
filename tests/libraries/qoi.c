/* Image coding: QOI's reference encoder and decoder, which allocate their results. */
#include "harness.h"
#include "picture.h"

#define QOI_NO_STDIO
#define QOI_IMPLEMENTATION
#include <qoi.h>

enum { CELLS = 200, SIDE = 16, BYTES = SIDE * SIDE * 4 };

typedef struct {
    qoi_desc shape;
    uint8_t pixels[BYTES];
} input;

typedef struct {
    int length;
    uint8_t file[2 * BYTES], pixels[BYTES];
} output;

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    void *file = qoi_encode(in->pixels, &in->shape, &out->length);
    if (!file) return;
    memcpy(out->file, file, out->length);
    qoi_desc shape;
    void *pixels = qoi_decode(file, out->length, &shape, 0);
    if (pixels) memcpy(out->pixels, pixels, shape.width * shape.height * shape.channels);
    free(file), free(pixels);
}

static void make_input(rng *random, size_t cell, input *in) {
    in->shape = (qoi_desc){1 + cell % SIDE, 1 + rng_below(random, SIDE), 3 + cell / SIDE % 2, QOI_SRGB};
    make_picture(random, in->pixels, in->shape.width * in->shape.height, in->shape.channels);
}

static void check_output(const input *in, const output *out) {
    assert_memory_equal(out->file, "qoif", 4);
    assert_memory_equal(out->pixels, in->pixels, BYTES);
}

#include "compare.h"
