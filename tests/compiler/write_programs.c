/* Writes seeded random C.
 *
 *     write_programs tests FILE    tests whose control flow is a random graph, most of them irreducible
 *     write_programs LINES FILE    one nam of about that many lines, for timing namcc */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static rng random_state = {2024};

static unsigned below(unsigned bound) { return (unsigned)rng_below(&random_state, bound); }

/* `fuel` ends every walk, and three variables give the phis something to do. */
static void write_block(FILE *out, unsigned block, unsigned blocks, unsigned backward_percent) {
    unsigned targets[3];
    for (int i = 0; i < 3; i++) targets[i] = below(100) < backward_percent ? below(block + 1) : block + 1 + below(4);
    for (int i = 0; i < 3; i++) targets[i] = targets[i] < blocks ? targets[i] : blocks;
    char changed = (char)('a' + below(3)), other = (char)('a' + below(3));
    fprintf(out, "b%u: __attribute__((unused));\n    %c = mix(%c, %c + %u);\n", block, changed, changed, other, block);
    if (targets[0] <= block || targets[1] <= block || targets[2] <= block)
        fprintf(out, "    if (--fuel < 0) goto b%u;\n", block + 1);
    unsigned kind = below(8);
    if (kind == 0) fprintf(out, "    if (%c %% 11 == 0) return %c;\n", changed, other);
    if (kind < 5) fprintf(out, "    if (%c >> 20 & 1) goto b%u;\n", changed, targets[0]);
    if (kind >= 5)
        fprintf(out, "    switch (%c %% 5) { case 0: goto b%u; case 1: goto b%u; case 3: goto b%u; }\n", changed,
                targets[0], targets[1], targets[2]);
}

static void write_body(FILE *out, unsigned blocks, unsigned backward_percent) {
    fprintf(out, " {\n    uint64_t a = x, b = 1, c = 2;\n    int fuel __attribute__((unused)) = 40;\n");
    for (unsigned block = 0; block < blocks; block++) write_block(out, block, blocks, backward_percent);
    fprintf(out, "b%u: __attribute__((unused));\n    return mix(a, b + c);\n}\n\n", blocks);
}

static void write_tests(FILE *out) {
    enum { GRAPHS = 24 };
    fprintf(out, "#include \"oracle.h\"\n\n");
    for (unsigned i = 0; i < GRAPHS; i++) {
        fprintf(out, "AGREES(graph_%u)", i);
        write_body(out, 4 + i, i % 4 * 12);
    }
    fprintf(out, "int main(void) {\n    const struct CMUnitTest tests[] = {\n");
    for (unsigned i = 0; i < GRAPHS; i++) fprintf(out, "        cmocka_unit_test(graph_%u),\n", i);
    fprintf(out, "    };\n    return RUN_DEVICE_TESTS(tests);\n}\n");
}

/* Each step has a random body, and calls the two steps before it. */
static void write_large_nam(FILE *out, unsigned lines) {
    enum { LINES_PER_STEP = 50 };
    unsigned steps = lines / LINES_PER_STEP + 1;
    fprintf(out,
            "#include <nam.h>\n\nstatic uint64_t mix(uint64_t a, uint64_t b) { return (a ^ b ^ a >> 29) * 12345; }\n");
    for (unsigned i = 0; i < steps; i++) {
        fprintf(out, "static uint64_t body%u(uint64_t x)", i);
        write_body(out, 12, 12);
        fprintf(out, "static uint64_t step%u(uint64_t x) {\n    x = body%u(x);\n", i, i);
        if (i > 1) fprintf(out, "    x ^= x & 1 ? step%u(x) : step%u(x);\n", i - 1, i / 2);
        fprintf(out, "    return x;\n}\n");
    }
    fprintf(out, "NAM void large(const nam_space *s, uint64_t *cell) { *cell = step%u(*cell); }\n", steps - 1);
}

int main(int argc, char **argv) {
    FILE *out = argc == 3 ? fopen(argv[2], "w") : NULL;
    if (!out) return fprintf(stderr, "usage: write_programs tests|LINES FILE\n"), 2;
    if (strcmp(argv[1], "tests") == 0)
        write_tests(out);
    else
        write_large_nam(out, (unsigned)strtoul(argv[1], NULL, 10));
    return fclose(out) != 0;
}
