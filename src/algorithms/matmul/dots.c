/* A matrix times a few vectors on a GPU, in no fixed order. The vectors are the rows of a, and both factors have their
 * lines stored as rows. Memory is the limit, so neighbouring lanes read neighbouring parts of one line. */
#define RUN (IS_KIND(mixed) ? 8 : WIDE / (int)sizeof(Element))
#include "elements.h"

/* More than a subgroup shares a line only while there are not enough cells. */
enum { IN_FLIGHT = 2, CELLS = 128, ENOUGH_CELLS = 1 << 19 };

/* A lane's share of a sum over so many depths. The first are read as so many runs, and the rest one by one. */
INLINE Sum lane_share(const Element *a, nam_scalar_ a_type, size_t a_at, const Element *b, nam_scalar_ b_type,
                      size_t b_at, uint32_t runs, uint32_t depths, uint32_t lane, uint32_t lanes) {
    Sum sum = 0;
    ROLLED_FOR(uint32_t first = lane; first < runs; first += IN_FLIGHT * lanes) {
        Sums x[IN_FLIGHT], y[IN_FLIGHT];
        UNROLLED_FOR(uint32_t i = 0; i < IN_FLIGHT; i++)
            read_wide(&y[i], b, b_type, b_at + min(first + i * lanes, runs - 1) * RUN);
        UNROLLED_FOR(uint32_t i = 0; i < IN_FLIGHT; i++)
            read_wide(&x[i], a, a_type, a_at + min(first + i * lanes, runs - 1) * RUN);
        UNROLLED_FOR(uint32_t i = 0; i < IN_FLIGHT; i++) {
            Sum part = 0;
            UNROLLED_FOR(int j = 0; j < RUN; j++) part = add(part, x[i][j] * y[i][j]);
            sum = add(sum, first + i * lanes < runs ? part : 0);
        }
    }
#pragma unroll 4
    for (uint32_t depth = runs * RUN + lane; depth < depths; depth += lanes)
        sum = add(sum, read_one(a, a_type, a_at + depth) * read_one(b, b_type, b_at + depth));
    return sum;
}

/* The first of so many neighbouring cells gets their total. They may span subgroups. */
INLINE Sum add_lanes(const nam_space *s, Sum sum, uint32_t lanes) {
    NAM_TILE Sum shares[CELLS];
    uint32_t width = nam_subgroup_size(s);
    ROLLED_FOR(uint32_t distance = (uint32_t)min(lanes, width) / 2; distance; distance /= 2)
        sum = add(sum, nam_shuffle(s, sum, nam_lane(s) ^ distance));
    if (lanes <= width) return sum;
    shares[s->cell_x] = sum;
    nam_sync(s);
    if (s->cell_x & (lanes - 1)) return sum;
    ROLLED_FOR(uint32_t other = width; other < lanes; other += width) sum = add(sum, shares[s->cell_x + other]);
    return sum;
}

/* 2^shift lanes share each element of c. Neighbouring elements are those of one line of b, which the cache keeps. */
static NAM_FAST void multiply_lines(const nam_space *s, MATRICES, uint32_t shift) {
    if (IS_ON_CPU) return;
    uint32_t lanes = 1u << shift, lane = (uint32_t)s->cell_x & (lanes - 1);
    uint32_t element = (uint32_t)s->tile_x * (CELLS >> shift) + ((uint32_t)s->cell_x >> shift);
    uint32_t line = shape.m == 1 ? element : element / shape.m, row = element - line * shape.m;
    Layer layer = layer_at(&shape, s->tile_z);
    size_t a_at = layer.a + (size_t)row * shape.a.step + layer.begin;
    size_t b_at = layer.b + (size_t)line * shape.b.step + layer.begin;
    uint32_t depths = line < shape.n ? layer.end - layer.begin : 0;
    uint32_t runs = shape.a.is_aligned && shape.b.is_aligned ? depths / RUN : 0;
    Sum sum;
    WITH_TYPE(a_type, shape.a,
              WITH_TYPE(b_type, shape.b,
                        sum = lane_share(a.ptr, a_type, a_at, b.ptr, b_type, b_at, runs, depths, lane, lanes)))
    sum = add_lanes(s, sum, lanes);
    if (lane || line >= shape.n) return;
    Sum *out = &c.ptr[layer.c + place_in(shape.c, row, line)];
    *out = shape.accumulates ? add(*out, sum) : sum;
}

void OF_KIND(dots)(const Product *p) {
    Call call = p->call;
    size_t runs = p->shape.segment / RUN, width = nam_info(nam_flow_device(call.flow))->subgroup_size;
    size_t wanted = min(runs / IN_FLIGHT, ENOUGH_CELLS / ((size_t)p->shape.m * p->shape.n * layers_of(p)));
    uint32_t shift = 0;
    while (2u << shift <= min(CELLS, (2u << shift) <= width ? runs : wanted)) shift++;
    size_t tiles = divide_up((size_t)p->shape.m * p->shape.n, CELLS >> shift);
    nam_run_unchecked(call.flow, multiply_lines, nam_tiled(nam_gpu_xyz(tiles * CELLS, 1, layers_of(p)), CELLS),
                      MATRICES_OF(p), shift);
}
