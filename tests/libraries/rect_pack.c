/* Packing: stb_rect_pack, with qsort and linked lists in local memory. */
#include "harness.h"

#define STBRP_STATIC
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_rect_pack.h>

enum { CELLS = 200, RECTS = 16, SIDE = 64 };

typedef struct {
    int heuristic;
    stbrp_rect rects[RECTS];
} input;

typedef struct {
    int all_packed;
    stbrp_rect rects[RECTS];
} output;

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    stbrp_context context;
    stbrp_node nodes[SIDE];
    for (int i = 0; i < RECTS; i++) out->rects[i] = in->rects[i];
    stbrp_init_target(&context, SIDE, SIDE, nodes, SIDE);
    stbrp_setup_heuristic(&context, in->heuristic);
    out->all_packed = stbrp_pack_rects(&context, out->rects, RECTS);
}

/* No two have the same width, because C leaves the order of equals to each qsort. */
static void make_input(rng *random, size_t cell, input *in) {
    in->heuristic = cell % 2 ? STBRP_HEURISTIC_Skyline_BL_sortHeight : STBRP_HEURISTIC_Skyline_BF_sortHeight;
    for (int i = 0; i < RECTS; i++)
        in->rects[i] = (stbrp_rect){.id = i, .w = 6 + i, .h = 1 + (int)rng_below(random, 30)};
}

static bool apart(stbrp_rect a, stbrp_rect b) {
    return a.x + a.w <= b.x || b.x + b.w <= a.x || a.y + a.h <= b.y || b.y + b.h <= a.y;
}

static void check_output(const input *in, const output *out) {
    int packed = 0;
    for (int i = 0; i < RECTS; i++) {
        if (!out->rects[i].was_packed) continue;
        packed++;
        for (int j = 0; j < i; j++) assert_true(!out->rects[j].was_packed || apart(out->rects[i], out->rects[j]));
    }
    assert_in_range(packed, 4, RECTS);
    assert_int_equal(out->all_packed, packed == RECTS);
}

#include "compare.h"
