/* Parsing: jsmn splits random JSON documents into tokens, and refuses those that are cut short. */
#include "harness.h"

#include <string.h>

#define JSMN_STATIC
#define JSMN_STRICT
#include <jsmn.h>

enum { CELLS = 500, MAX_TOKENS = 96 };

typedef struct {
    int length, tokens;
    char text[1024];
} input;

typedef struct {
    int result;
    jsmntok_t tokens[MAX_TOKENS];
} output;

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    jsmn_parser parser;
    jsmn_init(&parser);
    out->result = jsmn_parse(&parser, in->text, in->length, out->tokens, MAX_TOKENS);
}

static void append(input *in, const char *text) {
    while (*text) in->text[in->length++] = *text++;
}

static void append_value(rng *random, input *in, int depth) {
    static const char *const leaves[] = {"true", "null", "-12.5e3", "7", "\"a\\n\\\"b\"", "\"\\u00e9\"", "\"\""};
    in->tokens++;
    if (depth == 3 || (depth > 0 && rng_below(random, 3) == 0)) {
        append(in, leaves[rng_below(random, sizeof leaves / sizeof *leaves)]);
        return;
    }
    bool object = rng_below(random, 2);
    append(in, object ? "{" : "[");
    for (size_t left = rng_below(random, 4); left > 0; left--) {
        if (object) append(in, "\"key\": ");
        in->tokens += object;
        append_value(random, in, depth + 1);
        if (left > 1) append(in, ",\n");
    }
    append(in, object ? "}" : "]");
}

static void make_input(rng *random, size_t cell, input *in) {
    append_value(random, in, 0);
    if (cell % 7 != 0) return;
    in->length = 1 + (int)rng_below(random, in->length - 1);
    in->tokens = JSMN_ERROR_PART;
}

static void check_output(const input *in, const output *out) { assert_int_equal(out->result, in->tokens); }

#include "compare.h"
