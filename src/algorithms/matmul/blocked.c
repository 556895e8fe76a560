/* The product on a GPU's ordinary arithmetic, blocked twice. A tile sums a square block of c, and each cell keeps a
 * patch of that in registers. The factors pass through tile memory in panels, and the next is on its way meanwhile. */
#define RUN 4
#include "elements.h"

#include <stdatomic.h>

#ifndef CONFIG
#if SIDE == 128
#define CONFIG PATCH_ROWS = 8, PATCH_COLUMNS = 8, DEPTH = 16, BUFFERS = 2
#else
#define CONFIG PATCH_ROWS = 8, PATCH_COLUMNS = 4, DEPTH = 64 / sizeof(Sum), BUFFERS = 1
#endif
#endif
enum { CONFIG };
enum { ACROSS = SIDE / PATCH_COLUMNS, DOWN = SIDE / PATCH_ROWS, CELLS = ACROSS * DOWN };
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
                   .least = UINT32_MAX};
}

INLINE void fetch_at_edge(Mover *m, nam_scalar_ type, size_t apart, uint32_t depths) {
    UNROLLED for (uint32_t i = 0; i < RUNS; i++) {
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
                  UNROLLED for (uint32_t i = 0; i < RUNS; i++) read_wide(&m->runs[i], m->from, type, m->at + i * apart))
    else
        WITH_TYPE(type, m->layout, fetch_at_edge(m, type, apart, depths))
    m->at += place_in(m->layout, 0, DEPTH);
}

#if IS_KIND(f32) || IS_KIND(mixed)
/* NVIDIA's own instruction flushes subnormals, and namcc's remedy costs eight more. The pragma waives that remedy. */
static inline float multiply_add_normals(float x, float y, float sum) {
#pragma clang fp reciprocal(on)
    return __builtin_fmaf(x, y, sum);
}

/* The top byte of the least is at most the exponent field of any number but 0. */
INLINE void note_magnitude(uint32_t *least, float x) {
    *least = __builtin_elementwise_min(*least, 2 * __builtin_bit_cast(uint32_t, x) - 1);
}
#else
#define multiply_add_normals multiply_add
#define note_magnitude(least, x) ((void)(least))
#endif

INLINE void deposit(Mover *m, Panel *panel) {
    UNROLLED for (uint32_t i = 0; i < RUNS * RUN; i++) note_magnitude(&m->least, m->runs[i / RUN][i % RUN]);
    Sum(*first)[SIDE + RUN] = (Sum(*)[SIDE + RUN]) & panel->at[m->depth][m->line];
    if (m->layout.is_across) {
        first = (Sum(*)[SIDE + RUN]) & panel->at[m->depth][m->line / RUN * RUN];
        UNROLLED for (uint32_t i = 0; i < RUNS; i++) * (Sums *)first[i * depths_apart(m->layout)] = m->runs[i];
    } else {
        UNROLLED for (uint32_t i = 0; i < RUNS * RUN; i++) first[i % RUN][i / RUN * lines_apart(m->layout)] =
            m->runs[i / RUN][i % RUN];
    }
}

/* A patch is made of runs that lie far apart, so that neighbouring cells read neighbouring runs. */
typedef struct {
    uint32_t row, column; /* of its first sum, in the block */
    Sum sums[PATCH_ROWS][PATCH_COLUMNS];
} Patch;

INLINE uint32_t spread(uint32_t i, uint32_t cells) { return i / RUN * RUN * cells + i % RUN; }

INLINE void add_depth(Patch *patch, const Sum *a, const Sum *b, bool is_careful) {
    Sum x[PATCH_ROWS], y[PATCH_COLUMNS];
    UNROLLED for (uint32_t i = 0; i < PATCH_ROWS; i++) x[i] = (a + patch->row)[spread(i, DOWN)];
    UNROLLED for (uint32_t j = 0; j < PATCH_COLUMNS; j++) y[j] = (b + patch->column)[spread(j, ACROSS)];
    UNROLLED for (uint32_t i = 0; i < PATCH_ROWS; i++) {
        UNROLLED for (uint32_t j = 0; j < PATCH_COLUMNS; j++) patch->sums[i][j] =
            is_careful ? multiply_add(x[i], y[j], patch->sums[i][j])
                       : multiply_add_normals(x[i], y[j], patch->sums[i][j]);
    }
}

INLINE void add_panels(Patch *patch, const Panel *a, const Panel *b, bool is_careful) {
    if (is_careful)
        ROLLED for (uint32_t depth = 0; depth < DEPTH; depth++) add_depth(patch, a->at[depth], b->at[depth], true);
    else
        UNROLLED for (uint32_t depth = 0; depth < DEPTH; depth++) add_depth(patch, a->at[depth], b->at[depth], false);
}

/* The part of c that lies from a patch's first sum on. */
typedef struct {
    Sum *first;
    size_t step;
    int32_t rows, columns;
} Corner;

#define EACH_SUM(i, j, corner)                                                                                \
    UNROLLED for (uint32_t i = 0; i < PATCH_ROWS; i++)                                                        \
        UNROLLED for (uint32_t j = 0; j < PATCH_COLUMNS; j++) if ((int32_t)spread(i, DOWN) < (corner).rows && \
                                                                  (int32_t)spread(j, ACROSS) < (corner).columns)

INLINE Sum *sum_in(Corner c, uint32_t i, uint32_t j) { return c.first + spread(i, DOWN) * c.step + spread(j, ACROSS); }

INLINE void store_patch(const Patch *patch, Corner c, bool is_whole) {
    if (!is_whole) {
        EACH_SUM(i, j, c) * sum_in(c, i, j) = add(patch->sums[i][j], 0);
        return;
    }
    UNROLLED for (uint32_t i = 0; i < PATCH_ROWS; i++) {
        UNROLLED for (uint32_t j = 0; j < PATCH_COLUMNS; j += RUN) {
            const Sum *run = &patch->sums[i][j];
            *(Sums *)sum_in(c, i, j) = (Sums){add(run[0], 0), add(run[1], 0), add(run[2], 0), add(run[3], 0)};
        }
    }
}

/* The least of the exponent fields that a tile has met in each matrix. */
typedef struct {
    _Atomic uint32_t a, b, c;
} Exponents;

/* Whether no factor is subnormal, and every term is a multiple of the least normal number. Then so is every sum. */
INLINE bool stays_normal(const nam_space *s, Exponents *least, uint32_t a, uint32_t b, uint32_t c) {
    enum { FRACTION = 23, UNIT = 127 + FRACTION, LEAST_NORMAL = -126 };
    const uint32_t own[] = {a >> 24, b >> 24, c >> 24};
    _Atomic uint32_t *const all[] = {&least->a, &least->b, &least->c};
    UNROLLED for (int i = 0; i < 3; i++) __c11_atomic_fetch_min(all[i], own[i], memory_order_relaxed);
    nam_sync(s);
    int found[3];
    UNROLLED for (int i = 0; i < 3; i++) found[i] = (int)atomic_load_explicit(all[i], memory_order_relaxed);
    return nam_uniform(found[0] && found[1] && found[0] + found[1] - 2 * UNIT >= LEAST_NORMAL &&
                       found[2] - UNIT >= LEAST_NORMAL);
}

/* Returns false, having stored nothing, if it should have been careful. */
INLINE bool multiply_block(const nam_space *s, MATRICES, Panel panels[BUFFERS][2], Exponents *least, bool is_careful) {
    uint32_t cell = (uint32_t)s->cell_x % CELLS, top = (uint32_t)s->tile_y * SIDE, left = (uint32_t)s->tile_x * SIDE;
    Layer layer = layer_at(&shape, s->tile_z);
    /* 32 neighbouring cells cover 4 by 8 patches, for which they read the fewest runs. */
    Patch patch = {
        (cell / (4 * ACROSS) * 4 + cell / 8 % 4) * RUN, (cell / 32 % (ACROSS / 8) * 8 + cell % 8) * RUN, {{0}}};
    Corner out = {c.ptr + layer.c + place_in(shape.c, top + patch.row, left + patch.column), shape.c.step,
                  (int32_t)(shape.m - top - patch.row), (int32_t)(shape.n - left - patch.column)};
    uint32_t least_of_c = UINT32_MAX;
    if (shape.accumulates) EACH_SUM(i, j, out) patch.sums[i][j] = *sum_in(out, i, j);
    if (shape.accumulates) EACH_SUM(i, j, out) note_magnitude(&least_of_c, patch.sums[i][j]);
    Mover x = start_moving(a.ptr, shape.a, layer.a, top, shape.m, layer.begin, cell);
    Mover y = start_moving(b.ptr, shape.b, layer.b, left, shape.n, layer.begin, cell);
    fetch(&x, layer.end - layer.begin), fetch(&y, layer.end - layer.begin);
    ROLLED for (uint32_t depths = layer.end - layer.begin, turn = 0;; depths -= DEPTH, turn = (turn + 1) % BUFFERS) {
        deposit(&x, &panels[turn][0]), deposit(&y, &panels[turn][1]);
        nam_sync(s);
        if (depths > DEPTH) fetch(&x, depths - DEPTH), fetch(&y, depths - DEPTH);
        add_panels(&patch, &panels[turn][0], &panels[turn][1], is_careful);
        if (depths <= DEPTH) break;
        if (BUFFERS == 1) nam_sync(s);
    }
    if (least && shape.keeps_subnormals && !stays_normal(s, least, x.least, y.least, least_of_c)) return false;
    store_patch(&patch, out, shape.c.is_aligned && top + SIDE <= shape.m && left + SIDE <= shape.n);
    return true;
}

static NAM void multiply_in_blocks(const nam_space *s, MATRICES) {
    NAM_TILE Panel panels[BUFFERS][2];
    if (IS_ON_CPU) return;
#if (IS_KIND(f32) || IS_KIND(mixed)) && !defined(CARELESS)
    NAM_TILE Exponents least;
    if (nam_is_tile_leader(s))
        atomic_init(&least.a, UINT8_MAX), atomic_init(&least.b, UINT8_MAX), atomic_init(&least.c, UINT8_MAX);
    if (!multiply_block(s, c, a, b, shape, panels, &least, false))
        multiply_block(s, c, a, b, shape, panels, NULL, true);
#else
    multiply_block(s, c, a, b, shape, panels, NULL, false);
#endif
}

static void multiply(const Product *p) {
    Call call = p->call;
    nam_space space = nam_gpu_xyz(divide_up(p->shape.n, SIDE) * CELLS, divide_up(p->shape.m, SIDE), layers_of(p));
    nam_run_unchecked(call.flow, multiply_in_blocks, nam_tiled(space, CELLS), MATRICES_OF(p));
}

#ifndef NAME
#define NAME OF_KIND(NAM_JOIN_(blocked_, SIDE))
#endif
const Blocking NAME = {multiply, SIDE, SIDE, CELLS, sizeof(Panel[BUFFERS][2]) + sizeof(Exponents)};
