/* libyaml: each cell loads a document, and writes it again in another style, through a callback of its own. */
#include "harness.h"

#include <stdio.h>
#include <string.h>
#include <yaml.h>

#define LOOP_ITERATIONS 500000

enum { CELLS = 64, LONGEST = 1000 };

typedef struct {
    int is_broken;
    char text[LONGEST];
} input;

typedef struct {
    size_t nodes, length;
    char problem[80], text[4 * LONGEST];
} output;

static int append(void *to, unsigned char *bytes, size_t count) {
    output *out = to;
    if (count >= sizeof out->text - out->length) return 0;
    memcpy(out->text + out->length, bytes, count);
    out->length += count;
    return 1;
}

static void emit(yaml_document_t *document, bool is_canonical, output *out) {
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter)) return;
    yaml_emitter_set_output(&emitter, append, out);
    yaml_emitter_set_canonical(&emitter, is_canonical);
    if (yaml_emitter_dump(&emitter, document)) yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
}

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    yaml_parser_t parser;
    yaml_document_t document;
    if (!yaml_parser_initialize(&parser)) return;
    yaml_parser_set_input_string(&parser, (const unsigned char *)in->text, strlen(in->text));
    if (yaml_parser_load(&parser, &document)) {
        out->nodes = (size_t)(document.nodes.top - document.nodes.start);
        emit(&document, space->x % 2, out);
    } else {
        strncpy(out->problem, parser.problem, sizeof out->problem - 1);
    }
    yaml_parser_delete(&parser);
}

static void make_input(rng *random, size_t cell, input *in) {
    char *end = in->text +
                sprintf(in->text, "defaults: &base {size: %zu, name: 'it''s'}\nnote: >\n  two\n  lines\njobs:\n", cell);
    for (uint64_t count = rng_below(random, 10); count--;)
        end +=
            sprintf(end, "  - base: *base # shared\n    steps: [%d, \"\\u00e9\\t\"]\n", (int)rng_below(random, 1000));
    in->is_broken = cell % 16 == 15;
    strcpy(end, in->is_broken ? "  - [open\n" : "  - last\n");
}

static void check_output(const input *in, const output *out) {
    assert_int_equal(out->problem[0] != 0, in->is_broken);
    assert_true(in->is_broken || (out->nodes > 10 && strstr(out->text, "last")));
}

#include "../compare.h"
