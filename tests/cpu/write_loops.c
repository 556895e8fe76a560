/* Writes seeded random tests for rows.h: nams whose cells walk rows of their own, leave nested loops at different
 * times, and index local arrays. */
#include "generator.h"

static const char *any_type(void) { return ONE_OF("uint8_t", "int16_t", "uint32_t", "uint32_t", "uint64_t"); }

static void write_step_of_walk(void) {
    const char *guard = ONE_OF("", "", "", "", "if (h & 16) ", "if (j & 2) ");
    switch (below(8)) {
    case 0: fprintf(out, "%sh = h * 3 + (uint64_t)(to%s)[j];", guard, ONE_OF("", "", " + 1", " - 1")); break;
    case 1: fprintf(out, "%s(to%s)[j] = (T)h;", guard, ONE_OF("", "", " + 1", " - 1")); break;
    case 3:
        fprintf(out, "%sh ^= (uint64_t)all[%s];", guard, ONE_OF("(uint8_t)(j + base + 9 * i)", "far + (uint32_t)j"));
        break;
    default:
        fprintf(out, "%sh = h * 5 + (uint64_t)in[%s];", guard,
                ONE_OF("j", "j", "j + 1", "j + 6", "2 * j", "2 * j + 1", "3 * j", "300 - j"));
    }
}

/* The cell owns LARGEST_RECORD bytes of `written`. Some rows of `read` lie near the end of the slice. */
static void write_walk(void) {
    const char *index = ONE_OF("int", "int", "size_t", "uint32_t");
    fprintf(out, "    {\n        typedef %s T;\n        enum { MOST = LARGEST_RECORD / sizeof(T) - 2 };\n", any_type());
    fprintf(out, "        const T *all = (const T *)read.ptr, *in = all + %s;\n",
            ONE_OF("i * (n % 13)", "(h & 1023)", "read.len / sizeof(T) - 3 * MOST - 310 - i * (n & 3)"));
    fprintf(
        out,
        "        T *to = (T *)written.ptr + i * (MOST + 2) + 1;\n        uint32_t far = (uint32_t)(i * n %% 64);\n");
    fprintf(out, "        %s count = (%s)(%s);\n", index, index,
            ONE_OF("n < MOST ? n : MOST", "n < MOST ? n : MOST", "MOST - n % 3", "(h >> 3) % MOST"));
    fprintf(out, below(4) ? "        for (%s j = 0; j < count; j++) {\n" : "        for (%s j = count; j-- > 0;) {\n",
            index);
    for (unsigned steps = 1 + below(2); steps; steps--) write_step_of_walk(), fputc('\n', out);
    if (below(2)) fprintf(out, "to[j] = (T)(h >> 1);\n");
    fprintf(out, "%s        }\n        (void)in, (void)to, (void)far;\n    }\n",
            below(6) ? "" : "if (h % 29 == 0) break;\n");
}

static void write_nest(unsigned depth) {
    fprintf(out, "for (uint32_t k%u = 0; k%u < %s; k%u++) {\n", depth, depth, ONE_OF("n % 4", "9"), depth);
    fprintf(out, "h = (h ^ h >> 29) * 0x9E3779B97F4A7C15u + k%u;\n", depth);
    if (depth)
        write_nest(depth - 1);
    else
        fprintf(out, "h += read.ptr[h >> 54] * (uint64_t)((const uint16_t *)read.ptr)[h >> 55];\n");
    fprintf(out, "%s\n%s\n}\n", ONE_OF("", "if (h >> 62 == 1) continue;", "if (h >> 58 == 5) goto done;"),
            ONE_OF("h++;", "if (h >> 62 == 2) break;", "if (h >> 63) break;"));
}

static void write_insertion_sort(void) {
    fprintf(out, "    {\n        %s sorted[12];\n        int count = 0;\n", any_type());
    fprintf(out, "        for (int j = %s; j < (int)(n %% 9) + 3; j++) {\n", ONE_OF("0", "s->x < 20", "(int)(h & 1)"));
    fprintf(out, "            __typeof__(*sorted) value = read.ptr[i + (size_t)j];\n            int at = count++;\n");
    fprintf(out, "            for (; at > 0 && sorted[at - 1] > value; at--) sorted[at] = sorted[at - 1];\n");
    fprintf(out,
            "            sorted[at] = value;\n        }\n        h = h * 7 + (uint64_t)sorted[count / 2];\n    }\n");
}

static void write_test(unsigned test) {
    fprintf(out, "ROW_NAM(loops_%u, uint64_t) {\n    size_t i = nam_index(s);\n    uint64_t h = *own;\n", test);
    if (!below(4)) fprintf(out, "    if (%s) goto done;\n", ONE_OF("h & 4", "s->x == 50"));
    for (unsigned steps = 1 + below(2); steps; steps--) {
        unsigned kind = below(6);
        kind == 0 ? write_insertion_sort() : kind == 1 ? write_nest(1 + below(2)) : write_walk();
    }
    fprintf(out, "    goto done;\ndone:\n    *own = h + i;\n}\n\n");
}

int main(int argc, char **argv) { return write_tests(argc, argv, "rows.h", "loops", write_test); }
