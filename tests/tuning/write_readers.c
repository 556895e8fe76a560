/* Writes seeded random tests for readers.h to the file that it is given: branches, guarded loads and effects, half of
 * them as the body of a counted loop. */
#include "harness.h"

#include <stdio.h>

static rng random_state = {77};

static unsigned below(unsigned bound) { return (unsigned)rng_below(&random_state, bound); }
static char any_variable(void) { return "abci"[below(4)]; }

static void write_block(FILE *out, unsigned block, unsigned blocks) {
    char changed = (char)('a' + below(3)), other = any_variable();
    fprintf(out, "    b%u: __attribute__((unused));\n", block);
    switch (below(6)) {
    case 0: fprintf(out, "        count(bins, %c);\n", other); break;
    case 1: fprintf(out, "        *own += %c;\n", other); break;
    case 2:
        fprintf(out, "        if (%c < 1u << 31) %c = table.ptr[only_below(%c, 1u << 31)];\n", other, changed, other);
        break;
    default: fprintf(out, "        %c += table.ptr[(%c + i) %% TABLE];\n", changed, other);
    }
    if (below(2))
        fprintf(out, "        if (%c >> %u & 1) goto b%u;\n", any_variable(), below(4),
                block + 1 + below(blocks - block));
}

static void write_test(FILE *out, unsigned number) {
    unsigned blocks = 2 + number / 4;
    fprintf(out, "READS(reader_%u) {\n    uint32_t a = *own, b = (uint32_t)s->x * 2654435761u, c = 2, i = a %% 5;\n",
            number);
    fputs(number % 2 ? "    for (; i < s->x % 23; i += 1 + s->y % 2) {\n" : "    {\n", out);
    for (unsigned block = 0; block < blocks; block++) write_block(out, block, blocks);
    fprintf(out, "    b%u: __attribute__((unused));\n    }\n    *own ^= a + 3 * b + 5 * c + i;\n}\n\n", blocks);
}

int main(int argc, char **argv) {
    enum { TESTS = 20 };
    FILE *out = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!out) return fprintf(stderr, "usage: write_readers FILE\n"), 2;
    fprintf(out, "#include \"readers.h\"\n\n");
    for (unsigned i = 0; i < TESTS; i++) write_test(out, i);
    fprintf(out, "int main(void) {\n    const struct CMUnitTest tests[] = {\n");
    for (unsigned i = 0; i < TESTS; i++) fprintf(out, "        cmocka_unit_test(reader_%u),\n", i);
    fprintf(out, "    };\n    return RUN_READERS(tests);\n}\n");
    return fclose(out) != 0;
}
