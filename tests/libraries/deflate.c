/* Compression: stb_image_write's zlib compressor, with a hash table of growing arrays. */
#include "harness.h"

#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#define STBI_ONLY_PNG
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#include <stb/stb_image.h>

#define LOOP_ITERATIONS 200000

enum { CELLS = 48, LONGEST = 1500 };

typedef struct {
    int length, quality;
    uint8_t text[LONGEST];
} input;

typedef struct {
    int length;
    char stream[LONGEST + 64];
} output;

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    uint8_t *stream = stbi_zlib_compress((uint8_t *)in->text, in->length, &out->length, in->quality);
    if (stream) memcpy(out->stream, stream, out->length);
    free(stream);
}

static void make_input(rng *random, size_t cell, input *in) {
    static const char *const words[] = {"cell ",  "tile ", "space ", "flow ", "vector ",
                                        "slice ", "the ",  "of a ",  ".\n"};
    in->quality = 5 + (int)(cell % 4);
    for (int goal = 200 + (int)rng_below(random, LONGEST - 210); in->length < goal;)
        for (const char *c = words[rng_below(random, sizeof words / sizeof *words)]; *c; c++)
            in->text[in->length++] = *c;
}

static void check_output(const input *in, const output *out) {
    char text[LONGEST];
    assert_in_range(out->length, 1, in->length - 1);
    assert_int_equal(stbi_zlib_decode_buffer(text, sizeof text, out->stream, out->length), in->length);
    assert_memory_equal(text, in->text, in->length);
}

#include "compare.h"
