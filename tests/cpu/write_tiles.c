/* Writes seeded random tests for tiles.h: cells that branch on their positions, stride over an array with their tile,
 * and walk rows of their own, in any nesting. */
#include "generator.h"

static void write_condition(void) {
    if (!below(6)) return (void)fprintf(out, "(%s)", ONE_OF("h & 4", "n & 1"));
    const char *type = ONE_OF("int", "size_t", "uint32_t");
    fprintf(out, "((%s)(%s) ", type, ONE_OF("t", "t", "s->x", "2 * t", "t - 40", "n - t"));
    fprintf(out, "%s ", ONE_OF("<", "<", "<=", ">", ">=", "==", "!="));
    fprintf(out, "(%s)(%s))", type, ONE_OF("n", "n / 2", "1", "64", "k", "s->tile_size_x - 1"));
}

static void write_block(unsigned depth, bool is_in_loop);

static void write_stride(unsigned depth) {
    const char *type = ONE_OF("int", "size_t", "uint32_t");
    fprintf(out, "for (%s i = (%s)%s; ", type, type, ONE_OF("t", "t", "s->x"));
    fprintf(out, "i < (%s)n; i += (%s)%s) {\nh = h * 5 + a[i];\n", type, type,
            ONE_OF("s->tile_size_x", "s->size_x", "256"));
    if (below(2)) write_block(depth, true);
    fprintf(out, "}\n");
}

static void write_walk(unsigned depth) {
    fprintf(out, "for (size_t j = 0; j < k; j++) {\nh += a[t * %s + j];\n", ONE_OF("k", "37"));
    if (below(2)) write_block(depth, true);
    fprintf(out, "}\n");
}

static void write_branch(unsigned depth, bool is_in_loop) {
    fprintf(out, "if ");
    write_condition();
    write_block(depth, is_in_loop);
    if (below(3)) return;
    fprintf(out, "else ");
    write_block(depth, is_in_loop);
}

static void write_block(unsigned depth, bool is_in_loop) {
    fprintf(out, "{\n");
    for (unsigned count = 1 + below(2); count; count--) {
        switch (depth ? below(7) : below(2)) {
        case 0: fprintf(out, "h = h * 3 ^ a[%s];\n", ONE_OF("t", "s->x + n", "h & 255")); break;
        case 1:
            fprintf(out, "if ");
            write_condition();
            fprintf(out, " %s;\n", is_in_loop ? ONE_OF("break", "continue") : "h += a[t] >> 3");
            break;
        case 2: write_walk(depth - 1); break;
        case 3:
        case 4: write_stride(depth - 1); break;
        default: write_branch(depth - 1, is_in_loop);
        }
    }
    fprintf(out, "}\n");
}

static void write_phase(unsigned test, const char *name, unsigned depth) {
    fprintf(out, "static inline uint32_t tiles_%u_%s(PHASE_PARAMETERS) {\nsize_t t = s->cell_x;\n", test, name);
    write_block(depth, false);
    fprintf(out, "return h + (uint32_t)t;\n}\n\n");
}

static void write_test(unsigned test) {
    write_phase(test, "before", 2);
    write_phase(test, "after", 1);
    fprintf(out, "TILE_NAM(tiles_%u)\n\n", test);
}

int main(int argc, char **argv) { return write_tests(argc, argv, "tiles.h", "tiles", write_test); }
