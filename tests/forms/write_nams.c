/* Writes seeded random tests for walk.h: nests of branches and loops whose conditions depend on the arguments, on the
 * cell's position or on its data, around loads, stores, counting, a local array and barriers.
 *
 *     write_nams FIRST_SEED COUNT FILE */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum { PLAIN_NAM, WITH_COUNTERS, WITH_ARRAY, WITH_BARRIERS } flavour;

/* Where a statement stands. */
typedef struct {
    unsigned depth, loops;
    bool is_uniform; /* all cells of a tile come here together */
    bool may_break;
} place;

static FILE *out;
static rng random_state;
static flavour kind;

static unsigned below(unsigned bound) { return (unsigned)rng_below(&random_state, bound); }
static char variable(void) { return "abc"[below(3)]; }

#define ONE_OF(...) ((const char *[]){__VA_ARGS__}[below(COUNT_OF(((const char *[]){__VA_ARGS__})))])

/* From -104 to 104. */
static const char *small_number(void) {
    return ONE_OF("s->x", "s->y", "s->y", "s->z", "k.n", "k.back", "k.small * s->z", "(s->y % 8) * k.n", "a % 64", "3",
                  "(s->x ^ 1)", "(int8_t)b / 2", "s->x / 2 * 2", "s->size_x");
}

static void write_term(const char *type, const char *number) {
    fprintf(out, " %c (%s)(%s)", "+-"[below(2)], type, number);
}

/* The index lies from 16 to 480, though its parts may wrap. */
static void write_element(place at, const char *table) {
    const char *type = ONE_OF("int", "unsigned", "size_t", "long");
    fprintf(out, "%s.ptr[248", table);
    for (unsigned terms = 1 + below(2); terms--;) write_term(type, small_number());
    if (at.loops) write_term(type, (const char *[]){"i0", "i1", "i2"}[below(at.loops)]);
    fputs("]", out);
}

static void write_loads(place at) {
    fputs("{ __auto_type p = &", out);
    write_element(at, ONE_OF("bytes", "halves", "words", "words", "longs"));
    fputs("; ", out);
    char changed = variable();
    for (int i = -(int)below(4), count = below(2) ? 1 : 2 + (int)below(8); count--; i += 1 + !below(5))
        fprintf(out, "%c = %c * 31 + (uint32_t)(p[%d] + p[%d] / 65536 / 4); ", changed, changed, i, i);
    fputs("}\n", out);
}

static void write_condition(bool is_uniform) {
    if (is_uniform && kind == WITH_BARRIERS && below(2))
        fputs(ONE_OF("s->tile_x % 3", "s->tile_y == 1", "s->tile_x + s->tile_y < 6"), out);
    else if (is_uniform)
        fputs(ONE_OF("k.n > 4", "k.back > 0", "k.small == 5", "words.ptr[7] & 1", "words.ptr[9] & 2"), out);
    else if (below(3))
        fputs(ONE_OF("s->x > 0", "s->y > 0", "s->y + 1 < s->size_y", "s->x < 40", "s->y % 7", "s->y < k.n", "s->z != 2",
                     "s->x <= s->y", "s->y % 2", "s->x && s->y"),
              out);
    else
        fprintf(out, "%c >> %u & 3", variable(), below(20));
}

static void write_block(place at);

static void write_branch(place at) {
    bool is_uniform = !below(3);
    at.is_uniform &= is_uniform;
    fputs("if (", out);
    write_condition(is_uniform);
    fputs(") ", out);
    write_block(at);
    if (below(2)) return;
    fputs("else ", out);
    write_block(at);
}

/* A loop that may hold a barrier has no break. */
static void write_loop(place at) {
    bool is_uniform = below(3);
    const char *bound = is_uniform ? ONE_OF("k.small", "k.n / 4", "3", "k.small - 1u")
                                   : ONE_OF("s->y % 4", "s->x % 3", "s->y / 32", "*old % 4");
    at.is_uniform &= is_uniform;
    at.may_break = kind != WITH_BARRIERS || !at.is_uniform;
    fprintf(out, "for (unsigned i%u = 0; i%u < %s; i%u++) ", at.loops, at.loops, bound, at.loops);
    at.loops++;
    write_block(at);
}

static void write_jump(place at) {
    if (!at.may_break && kind == WITH_BARRIERS) return;
    fputs("if (!(", out);
    write_condition(!below(4));
    bool returns = !at.may_break || (kind != WITH_BARRIERS && !below(4));
    fprintf(out, ")) %s;\n", returns ? "return" : ONE_OF("break", "continue"));
}

static void write_special(place at) {
    char first = variable(), second = variable();
    if (kind == WITH_COUNTERS)
        fprintf(out, "atomic_fetch_%s(&bins.ptr[%c %% bins.len], %c);\n", ONE_OF("add", "sub"), first, second);
    else if (kind == WITH_ARRAY)
        fprintf(out, "local[%c %% 11] += %c, %c += local[k.n - 3 - s->x %% 9];\n", first, second, second);
    else if (kind == WITH_BARRIERS && at.is_uniform && below(4))
        fprintf(out, "tile[nam_cell_index(s)] = %c; nam_sync(s); %c += tile[%s %% 64]; nam_sync(s);\n", first, second,
                ONE_OF("a", "k.n", "(s->cell_x * 8 + s->cell_y)"));
    else if (kind == WITH_BARRIERS && at.is_uniform)
        fprintf(out, "%c += nam_tile_reduce(s, NAM_SUM, %c);\n", first, second);
    else if (kind == PLAIN_NAM)
        fprintf(out, "rows.ptr[ROW * nam_index(s) + %c %% ROW] += %c, %c ^= rows.ptr[ROW * nam_index(s) + 1];\n", first,
                second, second);
}

static void write_statement(place at) {
    char first = variable(), second = variable();
    switch (below(at.depth < 3 ? 11 : 7)) {
    case 0: fprintf(out, "%c = mix(%c, (uint32_t)(%s));\n", first, second, small_number()); break;
    case 1: fprintf(out, "*own += %c, %c ^= *old;\n", first, second); break;
    case 2:
    case 3: write_loads(at); break;
    case 4:
    case 5: write_special(at); break;
    case 6: write_jump(at); break;
    case 7:
    case 8: write_branch(at); break;
    default: write_loop(at);
    }
}

static void write_block(place at) {
    at.depth++;
    fputs("{\n", out);
    for (unsigned count = (at.depth == 1 ? 3 : 1) + below(3); count--;) write_statement(at);
    fputs("}\n", out);
}

/* `b` starts the same in every cell, and `c` along each column. */
static void write_test(unsigned seed) {
    random_state = (rng){seed};
    kind = seed % 5 % 4;
    if (kind == WITH_BARRIERS)
        fprintf(out, "WALKS_IN_TILES(seed_%u, 0, WHOLE_TILES) {\nNAM_TILE uint32_t tile[64];\n(void)tile;\n", seed);
    else
        fprintf(out, "WALKS(seed_%u, 0, %s) {\n", seed, ONE_OF("PLANE", "PLANE", "PLANE_ASKEW", "BOX", "SMALL_TILES"));
    if (kind == WITH_ARRAY)
        fprintf(out, "%s local[11] = {1, 2};\n", ONE_OF("uint8_t", "uint16_t", "uint32_t", "uint64_t"));
    fputs("uint32_t a = *old, b = k.n, c = (uint32_t)s->x;\n", out);
    write_block((place){.is_uniform = true});
    fprintf(out, "*own ^= a + 3 * b + 5 * c%s;\n}\n\n", kind == WITH_ARRAY ? " + (uint32_t)local[a % 11]" : "");
}

int main(int argc, char **argv) {
    out = argc == 4 ? fopen(argv[3], "w") : NULL;
    if (!out) return fprintf(stderr, "usage: write_nams FIRST_SEED COUNT FILE\n"), 2;
    unsigned first = (unsigned)strtoul(argv[1], NULL, 10), end = first + (unsigned)strtoul(argv[2], NULL, 10);
    fputs("#include \"walk.h\"\n\n", out);
    for (unsigned seed = first; seed < end; seed++) write_test(seed);
    fputs("int main(void) {\n    const struct CMUnitTest tests[] = {\n", out);
    for (unsigned seed = first; seed < end; seed++) fprintf(out, "        cmocka_unit_test(seed_%u),\n", seed);
    fputs("    };\n    return RUN_WALKS(tests);\n}\n", out);
    return fclose(out) != 0;
}
