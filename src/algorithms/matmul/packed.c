/* The large product on a GPU's ordinary arithmetic. The factors are first packed: converted, padded with zeros, and
 * laid out depth by depth for each SIDE lines. The product itself then has no edges and no strides to spend registers
 * on. It is blocked as blocked.c is. */
#define RUN 4
#include "elements.h"

enum { SIDE = PACKED_SIDE, SIDE_RUNS = SIDE / RUN };
enum { PATCH_ROWS = IS_KIND(f64) ? 8 : 16, PATCH_COLUMNS = 8, DEPTH = IS_KIND(f64) ? 8 : 16, BUFFERS = 2 };

#include "patch.h"

enum { PANEL_RUNS = DEPTH * SIDE_RUNS, MOVES = PANEL_RUNS / CELLS };

/* Each SIDE lines become a strip: `depths` rows of SIDE elements, and then the least magnitude in each PACKED_DEPTH. */
INLINE size_t strip_start(size_t item, uint32_t lines, size_t strip, uint32_t k) {
    return (item * divide_up(lines, SIDE) + strip) * packed_strip(k);
}

INLINE void read_run(Sums *to, const Element *from, Layout layout, size_t at, uint32_t count) {
    if (layout.is_aligned && count >= RUN)
        WITH_TYPE(type, layout, read_wide(to, from, type, at))
    else
        WITH_TYPE(type, layout, read_narrow(to, from, type, at, 1, count))
}

/* A cell packs a run of lines, two runs deep. */
static NAM void pack(const nam_space *s, nam_slice_mut(Sum) to, nam_slice(Element) from, Layout layout, uint32_t lines,
                     uint32_t k) {
    if (IS_ON_CPU) return;
    uint32_t line = (uint32_t)s->tile_y * SIDE + (uint32_t)s->cell_x % SIDE_RUNS * RUN, least = NO_MAGNITUDE;
    uint32_t top = (uint32_t)s->tile_x * PACKED_DEPTH + (uint32_t)s->cell_x / SIDE_RUNS * 2 * RUN;
    Sum *strip = to.ptr + strip_start(s->tile_z, lines, s->tile_y, k);
    Sums runs[2][RUN];
    UNROLLED_FOR(uint32_t i = 0; i < 2 * RUN; i++) {
        uint32_t own = line + (layout.is_across ? 0 : i % RUN), depth = top + (layout.is_across ? i : i / RUN * RUN);
        uint32_t count = own >= lines || depth >= k ? 0 : layout.is_across ? lines - own : k - depth;
        read_run(&runs[i / RUN][i % RUN], from.ptr, layout,
                 s->tile_z * layout.batch_step + place_in(layout, own, depth), count);
    }
    UNROLLED_FOR(uint32_t i = 0; i < 2 * RUN; i++) {
        Sums run, *square = runs[i / RUN];
        UNROLLED_FOR(uint32_t j = 0; j < RUN; j++) {
            run[j] = layout.is_across ? square[i % RUN][j] : square[j][i % RUN];
            note_magnitude(&least, run[j]);
        }
        *(Sums *)&strip[(size_t)(top + i) * SIDE + line % SIDE] = run;
    }
    least = nam_tile_reduce(s, NAM_MIN, least);
    if (!s->cell_x) *(uint32_t *)&strip[packed_depths(k) * SIDE + s->tile_x] = least;
}

Layout OF_KIND(pack)(const Product *p, nam_span_ to, nam_span_ from, Layout layout, size_t lines) {
    enum { PACKERS = SIDE_RUNS * PACKED_DEPTH / (2 * RUN) };
    Call call = p->call;
    nam_space space = nam_gpu_xyz(packed_depths(p->shape.k) / PACKED_DEPTH * PACKERS, divide_up(lines, SIDE), p->batch);
    nam_run_unchecked(call.flow, pack, nam_tiled(space, PACKERS), AS(nam_slice_mut(Sum), to), elements_of(from), layout,
                      (uint32_t)lines, p->shape.k);
    return (Layout){.batch_step = divide_up(lines, SIDE) * packed_strip(p->shape.k)};
}

#if !IS_KIND(mixed)
INLINE uint32_t least_in(const nam_space *s, const Sum *strip, uint32_t k, Layer layer) {
    const Sum *magnitudes = strip + packed_depths(k) * SIDE;
    uint32_t least = NO_MAGNITUDE;
    ROLLED_FOR(uint32_t i = layer.begin / PACKED_DEPTH + cell_of(s); i * PACKED_DEPTH < layer.end; i += CELLS)
        least = __builtin_elementwise_min(least, *(const uint32_t *)&magnitudes[i]);
    return least;
}

INLINE void sum_block(const nam_space *s, Patch *patch, const Sum *a, const Sum *b, Layer layer) {
    NAM_TILE Sums panels[BUFFERS][2][PANEL_RUNS];
    const Sums *from_a = (const Sums *)(a + (size_t)layer.begin * SIDE) + cell_of(s);
    const Sums *from_b = (const Sums *)(b + (size_t)layer.begin * SIDE) + cell_of(s);
    Sums x[MOVES], y[MOVES];
    UNROLLED_FOR(uint32_t i = 0; i < MOVES; i++) x[i] = from_a[i * CELLS], y[i] = from_b[i * CELLS];
    ROLLED_FOR(uint32_t left = (layer.end - layer.begin + DEPTH - 1) / DEPTH, turn = 0; left--;
               turn = (turn + 1) % BUFFERS) {
        UNROLLED_FOR(uint32_t i = 0; i < MOVES; i++)
            (panels[turn][0] + cell_of(s))[i * CELLS] = x[i], (panels[turn][1] + cell_of(s))[i * CELLS] = y[i];
        nam_sync(s);
        if (left) {
            from_a += PANEL_RUNS, from_b += PANEL_RUNS;
            UNROLLED_FOR(uint32_t i = 0; i < MOVES; i++) x[i] = from_a[i * CELLS], y[i] = from_b[i * CELLS];
        }
        UNROLLED_FOR(uint32_t depth = 0; depth < DEPTH; depth++)
            add_depth(s, patch, panels[turn][0] + depth * SIDE_RUNS, panels[turn][1] + depth * SIDE_RUNS);
    }
}

static NAM void multiply_packed(const nam_space *s, MATRICES) {
    if (IS_ON_CPU) return;
    Layer layer = layer_at(&shape, s->tile_z);
    const Sum *left = a.ptr + layer.a + s->tile_y * packed_strip(shape.k);
    const Sum *right = b.ptr + layer.b + s->tile_x * packed_strip(shape.k);
    Patch patch;
    uint32_t least = load_patch(s, &patch, c.ptr + layer.c, &shape);
    sum_block(s, &patch, left, right, layer);
    if (ARE_SUMS_GOOD(s, shape, least_in(s, left, shape.k, layer), least_in(s, right, shape.k, layer), least))
        return store_patch(s, &patch, c.ptr + layer.c, &shape);
    SUM_CAREFULLY(s, c.ptr + layer.c, shape, layer, left[(size_t)depth * SIDE + row % SIDE],
                  right[(size_t)depth * SIDE + column % SIDE])
}

static void multiply(const Product *p) {
    Call call = p->call;
    nam_space space = nam_gpu_xyz(divide_up(p->shape.n, SIDE) * CELLS, divide_up(p->shape.m, SIDE), layers_of(p));
    nam_run_unchecked(call.flow, multiply_packed, nam_tiled(space, CELLS), MATRICES_OF(p));
}

const Blocking OF_KIND(packed) = {multiply, SIDE, SIDE, CELLS, sizeof(Sums[BUFFERS][2][PANEL_RUNS]) + REDUCTION_BYTES};
#endif
