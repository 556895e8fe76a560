/* Writes seeded random tests for rows.h: nams whose arithmetic on positions has edges, and which move small structs. */
#include "generator.h"

/* Returns the number of fields. */
static unsigned write_struct(const char *name, unsigned test) {
    const char *usual = ONE_OF("uint8_t", "uint16_t", "uint32_t", "uint32_t", "uint64_t");
    unsigned count = 1 + below(below(3) ? 4 : 10), mixes = !below(3);
    fprintf(out, "typedef struct %s {", below(8) ? "" : "__attribute__((packed))");
    for (unsigned i = 0; i < count; i++)
        fprintf(out, " %s f%u;", mixes ? ONE_OF("int8_t", "int16_t", "uint32_t", "uint64_t") : usual, i);
    fprintf(out, " } %s%u;\n", name, test);
    return count;
}

static void write_edge(void) {
    const char *type = ONE_OF("int32_t", "uint32_t", "int64_t", "uint64_t");
    const char *step = ONE_OF("+ s->x", "+ s->x", "+ s->x", "- s->x", "+ 2 * s->x", "- 3 * s->x", "+ 5 * s->x");
    fprintf(out, "    {\n        %s at = (%s)(base %s + s->y * n);\n", type, type, step);
    fprintf(out, "        __attribute__((unused)) %s bound = (%s)(%s), d = (%s)n;\n        h = h * 31 + (uint64_t)(",
            type, type, ONE_OF("base + n", "base - n", "n", "100", "0", "base + s->size_x - 1", "base + read.ptr[0]"),
            type);
    const char *how = ONE_OF("<", "<=", ">", ">=", "==", "!=");
    switch (below(8)) {
    case 0: fprintf(out, "at %s bound", how); break;
    case 1: fprintf(out, "bound %s at ? read.ptr[i] : 9", how); break;
    case 2: fprintf(out, "at %s bound ? bound : at", how); break;
    case 3: fprintf(out, "at %s %s", ONE_OF("/", "%"), ONE_OF("d", "d", "600", "7")); break;
    case 4: fprintf(out, "read.ptr[1000 + at %% %s]", ONE_OF("d", "512", "600")); break;
    case 5: fprintf(out, "at %s", ONE_OF("& 255", "& 1023", "& ~511", ">> 9", ">> 1", "& 15", "& 0xFFFFFFFF")); break;
    case 6: fprintf(out, "(%s)at", ONE_OF("int32_t", "uint32_t", "int16_t", "uint8_t", "int8_t")); break;
    default: fprintf(out, "s->y == 1 ? at / d : at %% (%s)(read.ptr[i] + 1)", type); break;
    }
    fprintf(out, ");\n    }\n");
}

/* LLVM does most of these in the small type itself. */
static void write_small_arithmetic(void) {
    const char *type = ONE_OF("uint8_t", "int8_t", "uint16_t", "int16_t");
    fprintf(out, "    {\n        %s a = ((const %s *)read.ptr)[i], b = (%s)(%s);\n", type, type, type,
            ONE_OF("read.ptr[i + 1] * 259", "base + s->x", "n - s->x", "n"));
    fprintf(out, "        h = h * 7 + (uint64_t)(%s)(%s);\n    }\n", type,
            ONE_OF("a + b > 255 ? 255 : a + b", "a > b ? a - b : 0", "(a ^ b) * 5 + 1", "(a + b + 1) >> 1",
                   "a / (b | 1)", "a % (b | 1) - b", "(a >> 3) + (b >> (a & 7))",
                   "a < b ? a + 9 : read.ptr[(uint8_t)(b + 3)]"));
}

static const char *index_of_cell(void) { return ONE_OF("i", "i", "(int)i", "(uint32_t)i", "count - 1 - i"); }

/* Mostly each field once, in a turned order. */
static void write_fields(const char *before, const char *after, unsigned count) {
    unsigned start = below(count), is_whole = below(3);
    const char *guard = ONE_OF("", "", "", "if (h & 64) ", "if (s->x > n) ", "if (s->y) ");
    fprintf(out, "    %s{\n", guard);
    for (unsigned i = 0; i < count; i++)
        fprintf(out, "        %sf%u%s; h += %u;\n", before, is_whole ? (start + i) % count : below(count), after,
                77 + i);
    fprintf(out, "    }\n");
}

static void write_test(unsigned test) {
    unsigned in = write_struct("In", test), to = write_struct("To", test), own = write_struct("Own", test);
    fprintf(out, "ROW_NAM(rows_%u, Own%u) {\n    size_t i = nam_index(s), count = nam_cell_count(s);\n", test, test);
    fprintf(out, "    const In%u *in = (const In%u *)read.ptr + (%s) + %u;\n", test, test, index_of_cell(), below(3));
    fprintf(out, "    To%u *to = (To%u *)written.ptr + (%s);\n    uint64_t h = count;\n", test, test, index_of_cell());
    for (unsigned steps = 2 + below(5); steps; steps--) {
        switch (below(9)) {
        case 0: write_fields("h = h * 5 ^ (uint64_t)in->", "", in); break;
        case 1: write_fields("h = h * 3 + (uint64_t)own->", "", own); break;
        case 2: write_fields("own->", ONE_OF(" = h", " ^= h"), own); break;
        case 3: write_fields("to->", ONE_OF(" = h", " = h", " ^= h"), to); break;
        case 4:
            fprintf(out, "    uint32_t c%u = (uint32_t)(h + i);\n", steps);
            fprintf(out, "    for (uint32_t k = 0; k < n %% 5; k++) c%u = (c%u ^ c%u >> 15) * 0x2C1B3C6Du;\n", steps,
                    steps, steps);
            fprintf(out, "    h ^= c%u;\n", steps);
            break;
        case 5: write_small_arithmetic(); break;
        default: write_edge();
        }
    }
    fprintf(out, "    (void)in, (void)to, h ^= h >> 32, h ^= h >> 16, h ^= h >> 8;\n");
    write_fields(below(2) ? "own->" : "to->", " = h", own < to ? own : to);
    fprintf(out, "}\n\n");
}

int main(int argc, char **argv) { return write_tests(argc, argv, "rows.h", "rows", write_test); }
