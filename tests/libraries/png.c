/* Image decoding: stb_image reads PNG files, whole and cut short, with Huffman tables, filters and conversions. */
#include "harness.h"
#include "picture.h"

#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#include <stb/stb_image.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { CELLS = 64, SIDE = 12, BYTES = SIDE * SIDE * 4 };

typedef struct {
    int length, channels;
    bool cut_short;
    uint8_t file[2 * BYTES], pixels[BYTES];
} input;

typedef struct {
    int width, height, channels;
    char failure[32];
    uint8_t rgba[BYTES];
} output;

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    uint8_t *rgba = stbi_load_from_memory(in->file, in->length, &out->width, &out->height, &out->channels, 4);
    if (rgba)
        memcpy(out->rgba, rgba, out->width * out->height * 4);
    else
        strncpy(out->failure, stbi_failure_reason(), sizeof out->failure - 1);
    stbi_image_free(rgba);
}

static void make_input(rng *random, size_t cell, input *in) {
    int width = 4 + (int)rng_below(random, SIDE - 3), height = 4 + (int)rng_below(random, SIDE - 3);
    in->channels = 1 + (int)(cell % 4);
    make_picture(random, in->pixels, width * height, in->channels);
    uint8_t *file = stbi_write_png_to_mem(in->pixels, 0, width, height, in->channels, &in->length);
    assert_non_null(file);
    assert_in_range(in->length, 1, sizeof in->file);
    memcpy(in->file, file, in->length);
    free(file);
    in->cut_short = cell % 9 == 0;
    if (in->cut_short) in->length = in->length * 2 / 3;
}

static void check_output(const input *in, const output *out) {
    assert_int_equal(out->failure[0] != 0, in->cut_short);
    if (in->cut_short) return;
    assert_int_equal(out->channels, in->channels);
    for (int i = 0; i < out->width * out->height; i++) assert_int_equal(out->rgba[i * 4], in->pixels[i * in->channels]);
}

#include "compare.h"
