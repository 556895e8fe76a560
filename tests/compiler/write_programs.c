/* Writes seeded random C.
 *
 *     write_programs tests FILE    tests whose control flow is a random graph, most of them irreducible
 *     write_programs sums FILE     tests of random sums of products, for -ffp-contract=on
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

static void write_main(FILE *out, const char *stem, unsigned count) {
    fprintf(out, "int main(void) {\n    const struct CMUnitTest tests[] = {\n");
    for (unsigned i = 0; i < count; i++) fprintf(out, "        cmocka_unit_test(%s_%u),\n", stem, i);
    fprintf(out, "    };\n    return RUN_DEVICE_TESTS(tests);\n}\n");
}

static void write_tests(FILE *out) {
    enum { GRAPHS = 24 };
    fprintf(out, "#include \"oracle.h\"\n\n");
    for (unsigned i = 0; i < GRAPHS; i++) {
        fprintf(out, "AGREES(graph_%u)", i);
        write_body(out, 4 + i, i % 4 * 12);
    }
    write_main(out, "graph", GRAPHS);
}

/* Few variables, so that a driver finds common factors and repeated products to regroup. */
static void write_expression(FILE *out, unsigned depth) {
    static const char *const leaves[] = {"a", "b", "c", "d", "a", "b", "(0.3f * a)", "(b + 1.7f)", "e[1]", "-c"};
    if (!depth || !below(6)) {
        fputs(leaves[below(COUNT_OF(leaves))], out);
        return;
    }
    bool is_call = !below(6);
    fputs(is_call ? "__builtin_fmaf(" : "(", out);
    for (int term = is_call ? 3 : 2; term--;) {
        write_expression(out, depth - 1);
        fputs(!term ? ")" : is_call ? ", " : (const char *[]){" * ", " * ", " + ", " - "}[below(4)], out);
    }
}

static void write_sum(FILE *out, unsigned number) {
    static const char *const places[] = {"a", "b", "c", "d", "e[i % 2]"};
    static const char *const loops[] = {"", "", "for (i = 0; i < 3; i++) ", "for (i = 0; i < (x & 3); i++) "};
    fprintf(out, "AGREES(sum_%u) {\n    unsigned i = 0;\n    float a = number(x, 1), b = number(x, 2), ", number);
    fprintf(out, "c = number(x, 3), d = number(x, 4), e[] = {a * c, b};\n    uint64_t all = 0;\n");
    for (int line = 0; line < 8; line++) {
        const char *place = places[below(COUNT_OF(places))];
        fprintf(out, "    %s%s = ", loops[below(COUNT_OF(loops))], place);
        write_expression(out, 1 + below(3));
        fprintf(out, ", all = add(all, %s);\n", place);
    }
    fprintf(out, "    return add(all, a + b + c + d + e[i %% 2]);\n}\n\n");
}

static void write_sums(FILE *out) {
    enum { SUMS = 24 };
    fprintf(out, "#include \"sums.h\"\n\n");
    for (unsigned i = 0; i < SUMS; i++) write_sum(out, i);
    write_main(out, "sum", SUMS);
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
    if (!out) return fprintf(stderr, "usage: write_programs tests|sums|LINES FILE\n"), 2;
    if (strcmp(argv[1], "tests") == 0)
        write_tests(out);
    else if (strcmp(argv[1], "sums") == 0)
        write_sums(out);
    else
        write_large_nam(out, (unsigned)strtoul(argv[1], NULL, 10));
    return fclose(out) != 0;
}
