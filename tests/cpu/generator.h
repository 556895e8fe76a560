/* What the programs that write seeded random tests share. Each is run as `PROGRAM SEED COUNT FILE`. */
#ifndef NAM_TEST_GENERATOR_H
#define NAM_TEST_GENERATOR_H

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

static rng random_state;
static FILE *out;

static inline unsigned below(unsigned bound) { return (unsigned)rng_below(&random_state, bound); }
#define ONE_OF(...) ((const char *[]){__VA_ARGS__}[below(COUNT_OF(((const char *[]){__VA_ARGS__})))])

/* The whole of `main`. The file includes `header`, and `write_test` defines the test `prefix_number`. */
static inline int write_tests(int argc, char **argv, const char *header, const char *prefix,
                              void (*write_test)(unsigned number)) {
    out = argc == 4 ? fopen(argv[3], "w") : NULL;
    if (!out) return fprintf(stderr, "usage: %s SEED COUNT FILE\n", argv[0]), 2;
    random_state.state = strtoull(argv[1], NULL, 10);
    unsigned count = (unsigned)strtoul(argv[2], NULL, 10);
    fprintf(out, "#include \"%s\"\n\n", header);
    for (unsigned i = 0; i < count; i++) write_test(i);
    fprintf(out, "int main(void) {\n    const struct CMUnitTest tests[] = {\n");
    for (unsigned i = 0; i < count; i++) fprintf(out, "        cmocka_unit_test(%s_%u),\n", prefix, i);
    fprintf(out, "    };\n    return RUN_DEVICE_TESTS(tests);\n}\n");
    return fclose(out) != 0;
}

#endif
