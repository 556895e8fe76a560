/* The product on a GPU's ordinary arithmetic, blocked twice. A tile sums a square block of c, and each cell keeps a
 * patch of that in registers. The factors pass through tile memory in panels, and the next is on its way meanwhile. */
#define RUN 4
#include "elements.h"

enum { SIDE = 64, PATCH_ROWS = 8, PATCH_COLUMNS = 4, DEPTH = 64 / sizeof(Sum) };

#include "patch.h"

enum { RUNS = SIDE * DEPTH / RUN / CELLS }; /* that a cell moves for each panel */

/* The extra run spreads a column over the banks. */
typedef struct {
    _Alignas(WIDE) Sum at[DEPTH][SIDE + RUN];
} Panel;

/* A cell's share in moving one factor. Its runs start at `line` and `depth` of the panel, and lie some lines or some
 * depths apart. */
typedef struct {
    const Element *from;
    Layout layout;
    size_t at;
    uint32_t line, depth, lines; /* the last: from the block's first line to the end of the matrix */
    uint32_t least;              /* of the magnitudes so far; see note_magnitude */
    Sums runs[RUNS];
} Mover;

INLINE uint32_t lines_apart(Layout layout) { return layout.is_across ? 0 : CELLS / (DEPTH / RUN); }
INLINE uint32_t depths_apart(Layout layout) { return layout.is_across ? CELLS / (SIDE / RUN) : 0; }

INLINE Mover start_moving(const Element *from, Layout layout, size_t start, uint32_t first, uint32_t lines,
                          uint32_t begin, uint32_t cell) {
    uint32_t line = layout.is_across ? cell % (SIDE / RUN) * RUN : cell / (DEPTH / RUN);
    uint32_t depth = layout.is_across ? cell / (SIDE / RUN) : cell % (DEPTH / RUN) * RUN;
    return (Mover){from,
                   layout,
                   start + place_in(layout, first + line, begin + depth),
                   line,
                   depth,
                   lines - first,
                   .least = NO_MAGNITUDE};
}

INLINE void fetch_at_edge(Mover *m, nam_scalar_ type, size_t apart, uint32_t depths) {
    UNROLLED_FOR(uint32_t i = 0; i < RUNS; i++) {
        uint32_t line = m->line + i * lines_apart(m->layout), depth = m->depth + i * depths_apart(m->layout);
        uint32_t count = line >= m->lines || depth >= depths ? 0
                         : m->layout.is_across               ? m->lines - line
                                                             : depths - depth;
        read_narrow(&m->runs[i], m->from, type, m->at + i * apart, 1, count);
    }
}

/* Starts to load a panel, of which only so many depths may exist. */
INLINE void fetch(Mover *m, uint32_t depths) {
    size_t apart = (size_t)(lines_apart(m->layout) + depths_apart(m->layout)) * m->layout.step;
    if (m->layout.is_aligned && m->lines >= SIDE && depths >= DEPTH)
        WITH_TYPE(type, m->layout,
                  UNROLLED_FOR(uint32_t i = 0; i < RUNS; i++) read_wide(&m->runs[i], m->from, type, m->at + i * apart))
    else
        WITH_TYPE(type, m->layout, fetch_at_edge(m, type, apart, depths))
    m->at += place_in(m->layout, 0, DEPTH);
}

INLINE void deposit(Mover *m, Panel *panel) {
    UNROLLED_FOR(uint32_t i = 0; i < RUNS * RUN; i++) note_magnitude(&m->least, m->runs[i / RUN][i % RUN]);
    Sum(*first)[SIDE + RUN] = (Sum(*)[SIDE + RUN]) & panel->at[m->depth][m->line];
    if (m->layout.is_across) {
        first = (Sum(*)[SIDE + RUN]) & panel->at[m->depth][m->line / RUN * RUN];
        UNROLLED_FOR(uint32_t i = 0; i < RUNS; i++) *(Sums *)first[i * depths_apart(m->layout)] = m->runs[i];
    } else {
        UNROLLED_FOR(uint32_t i = 0; i < RUNS * RUN; i++)
            first[i % RUN][i / RUN * lines_apart(m->layout)] = m->runs[i / RUN][i % RUN];
    }
}

static NAM void multiply_in_blocks(const nam_space *s, MATRICES) {
    NAM_TILE Panel left, right;
    if (IS_ON_CPU) return;
    Layer layer = layer_at(&shape, s->tile_z);
    Patch patch;
    uint32_t least = load_patch(s, &patch, c.ptr + layer.c, &shape);
    Mover x = start_moving(a.ptr, shape.a, layer.a, (uint32_t)s->tile_y * SIDE, shape.m, layer.begin, cell_of(s));
    Mover y = start_moving(b.ptr, shape.b, layer.b, (uint32_t)s->tile_x * SIDE, shape.n, layer.begin, cell_of(s));
    fetch(&x, layer.end - layer.begin), fetch(&y, layer.end - layer.begin);
    ROLLED_FOR(uint32_t depths = layer.end - layer.begin;; depths -= DEPTH) {
        deposit(&x, &left), deposit(&y, &right);
        nam_sync(s);
        if (depths > DEPTH) fetch(&x, depths - DEPTH), fetch(&y, depths - DEPTH);
        UNROLLED_FOR(uint32_t depth = 0; depth < DEPTH; depth++)
            add_depth(s, &patch, (const Sums *)left.at[depth], (const Sums *)right.at[depth]);
        if (depths <= DEPTH) break;
        nam_sync(s);
    }
    if (ARE_SUMS_GOOD(s, shape, x.least, y.least, least)) return store_patch(s, &patch, c.ptr + layer.c, &shape);
    SUM_CAREFULLY(s, c.ptr + layer.c, shape, layer,
                  read_one(a.ptr, shape.a.type, layer.a + place_in(shape.a, row, depth)),
                  read_one(b.ptr, shape.b.type, layer.b + place_in(shape.b, column, depth)))
}

static void multiply(const Product *p) {
    Call call = p->call;
    nam_space space = nam_gpu_xyz(divide_up(p->shape.n, SIDE) * CELLS, divide_up(p->shape.m, SIDE), layers_of(p));
    nam_run_unchecked(call.flow, multiply_in_blocks, nam_tiled(space, CELLS), MATRICES_OF(p));
}

const Blocking OF_KIND(blocked) = {multiply, SIDE, SIDE, CELLS, 2 * sizeof(Panel) + REDUCTION_BYTES};
