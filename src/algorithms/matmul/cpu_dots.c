/* A matrix times a few vectors on a CPU, in no fixed order. The vectors are the rows of a, and both factors have their
 * lines stored as rows. A tile is one gang, whose lanes read a line together. It takes as many lines as it has lanes,
 * so that at the end each lane adds up one line's shares. */
#define RUN 1
#include "elements.h"

/* The lines that are read together lie apart, so that each stream runs on through several. */
enum { LANES = 16, TOGETHER = 4, APART = LANES / TOGETHER };

INLINE void sum_shares(Sum shares[LANES][LANES], size_t lane, const Element *a, nam_scalar_ a_type, size_t a_at,
                       const Element *b, nam_scalar_ b_type, size_t b_at, size_t step, size_t lines, size_t depths) {
    ROLLED_FOR(size_t line = 0; line < min(lines, APART); line++) {
        Sum sums[TOGETHER] = {0};
        size_t starts[TOGETHER], first = 0;
        UNROLLED_FOR(size_t i = 0; i < TOGETHER; i++) starts[i] = b_at + min(line + i * APART, lines - 1) * step + lane;
#define ADD_PRODUCTS                              \
    UNROLLED_FOR(size_t i = 0; i < TOGETHER; i++) \
    sums[i] = add(sums[i], read_one(a, a_type, a_at + first + lane) * read_one(b, b_type, starts[i] + first))
        ROLLED_FOR(; first + LANES <= depths; first += LANES) ADD_PRODUCTS;
        if (first + lane < depths) ADD_PRODUCTS;
        UNROLLED_FOR(size_t i = 0; i < TOGETHER; i++) shares[line + i * APART][lane] = sums[i];
    }
}

/* x counts the vectors first, so that the cache still holds the lines for the next. */
static NAM_FAST void multiply_lines_in_gangs(const nam_space *s, MATRICES) {
    NAM_TILE _Alignas(64) Sum shares[LANES][LANES];
    uint32_t row = (uint32_t)s->tile_x % shape.m, first = (uint32_t)s->tile_x / shape.m * LANES;
    Layer layer = layer_at(&shape, s->tile_z);
    size_t a_at = layer.a + (size_t)row * shape.a.step + layer.begin, lines = min(shape.n - first, LANES);
    size_t b_at = layer.b + (size_t)first * shape.b.step + layer.begin;
    WITH_TYPE(a_type, shape.a,
              WITH_TYPE(b_type, shape.b,
                        sum_shares(shares, s->cell_x, a.ptr, a_type, a_at, b.ptr, b_type, b_at, shape.b.step, lines,
                                   layer.end - layer.begin)))
    nam_sync(s);
    if (s->cell_x >= lines) return;
    Sum *out = &c.ptr[layer.c + place_in(shape.c, row, first + (uint32_t)s->cell_x)];
    Sum sum = shape.accumulates ? *out : 0;
    for (size_t lane = 0; lane < LANES; lane++) sum = add(sum, shares[s->cell_x][lane]);
    *out = sum;
}

void OF_KIND(cpu_dots)(const Product *p) {
    Call call = p->call;
    nam_space space = nam_gpu_xyz(divide_up(p->shape.n, LANES) * p->shape.m * LANES, 1, layers_of(p));
    nam_run_unchecked(call.flow, multiply_lines_in_gangs, nam_tiled(space, LANES), MATRICES_OF(p));
}
