/* zlib: each cell deflates a text, in pieces and with settings of its own, and inflates it again. */
#include "harness.h"

#include <zlib.h>

#define LOOP_ITERATIONS 500000

enum { CELLS = 96, LONGEST = 6000, PIECE = 1000 };

typedef struct {
    int length, level, strategy, has_gzip_header;
    uint8_t text[LONGEST];
} input;

typedef struct {
    int deflated, inflated, length;
    uint32_t checksum;
    uint8_t stream[LONGEST + 256], text[LONGEST];
} output;

static int deflate_in_pieces(const input *in, output *out) {
    z_stream z = {.next_in = (uint8_t *)in->text, .next_out = out->stream, .avail_out = sizeof out->stream};
    int status = deflateInit2(&z, in->level, Z_DEFLATED, 11 + 16 * in->has_gzip_header, 4, in->strategy);
    for (int rest = in->length; status == Z_OK; rest -= PIECE) {
        z.avail_in = rest < PIECE ? rest : PIECE;
        status = deflate(&z, rest <= PIECE ? Z_FINISH : Z_SYNC_FLUSH);
    }
    out->length = (int)z.total_out;
    deflateEnd(&z);
    return status;
}

static int inflate_all(output *out) {
    z_stream z = {
        .next_in = out->stream, .avail_in = out->length, .next_out = out->text, .avail_out = sizeof out->text};
    int status = inflateInit2(&z, 15 + 32) ?: inflate(&z, Z_FINISH);
    out->checksum = (uint32_t)crc32(0, out->text, (uInt)z.total_out);
    inflateEnd(&z);
    return status;
}

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    out->deflated = deflate_in_pieces(in, out);
    out->inflated = inflate_all(out);
}

static void make_input(rng *random, size_t cell, input *in) {
    static const char *const words[] = {"cell ", "tile ", "space ", "flow ", "vector ", "aaaaaaaaa", "the ", ".\n"};
    *in = (input){.level = (int)(cell % 10), .strategy = (int)(cell / 10 % 5), .has_gzip_header = cell % 3 == 0};
    for (int goal = 1 + (int)rng_below(random, LONGEST - 10); in->length < goal;) {
        for (const char *c = words[rng_below(random, COUNT_OF(words))]; *c; c++) in->text[in->length++] = *c;
        if (!rng_below(random, 4)) in->text[in->length++] = (uint8_t)rng_next(random);
    }
}

static void check_output(const input *in, const output *out) {
    assert_int_equal(out->deflated, Z_STREAM_END);
    assert_int_equal(out->inflated, Z_STREAM_END);
    assert_memory_equal(out->text, in->text, LONGEST);
}

#include "../compare.h"
