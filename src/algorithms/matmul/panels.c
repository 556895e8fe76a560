/* The product on a CPU, where a tile is one gang, and its cells are the lanes of vector registers. A tile sums a tall
 * block of c. It copies a panel of b to tile memory, which stays in the second-level cache, and multiplies that by a
 * few rows of a at a time. The sums of those rows fill the registers. */
#define RUN 1
#include "elements.h"

enum { LANES = 16, ROWS = sizeof(Sum) == 8 ? 4 : 6, DEPTH = 384 };

/* The columns that a cell sums. A gang's word fills one of AVX-512's 32 registers, and two of AVX2's 16. */
enum { WIDE_PATCH = sizeof(Sum) == 8 ? 3 : 4, NARROW_PATCH = 1 };

#define EACH(i, count) UNROLLED_FOR(size_t i = 0; i < (count); i++)

/* `panel` is the cell's own first element, and `at` the place of its first column in b. */
INLINE void copy_panel(Sum *panel, size_t patch, const Element *b, Layout layout, nam_scalar_ type, size_t at,
                       size_t column, size_t n, size_t depths) {
    if (layout.is_across) {
        for (size_t depth = 0; depth < depths; depth++)
            EACH(j, patch)
                panel[(depth * patch + j) * LANES] =
                    column + j * LANES < n ? read_one(b, type, at + depth * layout.step + j * LANES) : 0;
        return;
    }
    ROLLED_FOR(size_t j = 0; j < patch; j++) {
        size_t line = at + (min(column + j * LANES, n - 1) - column) * layout.step;
        for (size_t depth = 0; depth < depths; depth++)
            panel[(depth * patch + j) * LANES] = read_one(b, type, line + depth);
    }
}

/* Rows of a, as numbers that need no conversion. */
typedef struct {
    const Sum *rows[ROWS];
    size_t step;
} Strip;

#if IS_KIND(f32) || IS_KIND(f64)
INLINE Strip take_strip(const nam_space *s, Sum room[ROWS][DEPTH], const Element *a, Layout layout, size_t at,
                        size_t rows, size_t depths) {
    (void)s, (void)room, (void)depths;
    Strip strip = {.step = place_in(layout, 0, 1)};
    EACH(i, ROWS) strip.rows[i] = a + at + place_in(layout, (uint32_t)min(i, rows - 1), 0);
    return strip;
}
#else
INLINE void copy_strip(size_t lane, Sum room[ROWS][DEPTH], const Element *a, Layout layout, nam_scalar_ type, size_t at,
                       size_t rows, size_t depths) {
    ROLLED_FOR(size_t i = 0; i < min(rows, ROWS); i++) {
        for (size_t first = 0; first < depths; first += LANES) {
            size_t depth = first + lane;
            if (depth >= depths) continue;
            if (layout.is_across)
                room[i][depth] = read_one(a, type, at + depth * layout.step + i);
            else
                room[i][depth] = read_one(a, type, at + i * layout.step + depth);
        }
    }
}

INLINE Strip take_strip(const nam_space *s, Sum room[ROWS][DEPTH], const Element *a, Layout layout, size_t at,
                        size_t rows, size_t depths) {
    nam_sync(s);
    WITH_TYPE(type, layout, copy_strip(s->cell_x, room, a, layout, type, at, rows, depths))
    nam_sync(s);
    Strip strip = {.step = 1};
    EACH(i, ROWS) strip.rows[i] = room[min(i, rows - 1)];
    return strip;
}
#endif

/* `c` is the place of the cell's first sum. So many rows exist from there on. */
INLINE void add_strip(Sum *c, size_t step, size_t rows, size_t column, size_t n, bool continues, Strip a,
                      const Sum *panel, size_t patch, size_t depths) {
    Sum sums[ROWS][WIDE_PATCH];
    EACH(i, ROWS)
        EACH(j, patch) sums[i][j] = 0;
    if (continues) {
        EACH(j, patch)
            if (column + j * LANES < n)
                EACH(i, ROWS) sums[i][j] = c[min(i, rows - 1) * step + j * LANES];
    }
    ROLLED_FOR(size_t depth = 0; depth < depths; depth++) {
        Sum y[WIDE_PATCH];
        EACH(j, patch) y[j] = panel[(depth * patch + j) * LANES];
        EACH(i, ROWS)
            EACH(j, patch) sums[i][j] = multiply_add(a.rows[i][depth * a.step], y[j], sums[i][j]);
    }
    /* Rows past the last have repeated its sums. */
    EACH(j, patch)
        if (column + j * LANES < n)
            EACH(i, ROWS) c[min(i, rows - 1) * step + j * LANES] = add(sums[i][j], 0);
}

INLINE void multiply_block(const nam_space *s, MATRICES, uint32_t height, size_t patch) {
    NAM_TILE _Alignas(64) Sum panel[DEPTH * WIDE_PATCH * LANES], strip[ROWS][DEPTH];
    Layer layer = layer_at(&shape, s->tile_z);
    size_t column = s->tile_x * patch * LANES + s->cell_x;
    size_t top = s->tile_y * height, bottom = min(top + height, shape.m);
    for (uint32_t first = layer.begin; first < layer.end; first += DEPTH) {
        size_t depths = min(layer.end - first, DEPTH), step = shape.b.step;
        if (shape.b.is_across)
            WITH_TYPE(type, shape.b,
                      copy_panel(panel + s->cell_x, patch, b.ptr, shape.b, type, layer.b + first * step + column,
                                 column, shape.n, depths))
        else
            WITH_TYPE(type, shape.b,
                      copy_panel(panel + s->cell_x, patch, b.ptr, shape.b, type, layer.b + column * step + first,
                                 column, shape.n, depths))
        for (size_t row = top; row < bottom; row += ROWS) {
            Strip rows = take_strip(s, strip, a.ptr, shape.a, layer.a + place_in(shape.a, (uint32_t)row, first),
                                    bottom - row, depths);
            add_strip(c.ptr + layer.c + row * shape.c.step + column, shape.c.step, bottom - row, column, shape.n,
                      shape.accumulates || first > layer.begin, rows, panel + s->cell_x, patch, depths);
        }
    }
}

static NAM void multiply_wide_panels(const nam_space *s, MATRICES, uint32_t height) {
    multiply_block(s, c, a, b, shape, height, WIDE_PATCH);
}

static NAM void multiply_narrow_panels(const nam_space *s, MATRICES, uint32_t height) {
    multiply_block(s, c, a, b, shape, height, NARROW_PATCH);
}

static bool has_wide_registers(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512vl");
#else
    return false;
#endif
}

/* A taller block gets more use from each panel, and leaves fewer tiles for the threads. */
static uint32_t choose_height(size_t m, size_t tiles_across) {
    enum { FEW_TILES = 16, ENOUGH_TILES = 64, SHORTEST = 48, SHORT = 256, TALLEST = 1024 };
    size_t blocks = min(divide_up(ENOUGH_TILES, tiles_across), divide_up(m, SHORT));
    if (blocks * tiles_across < FEW_TILES) blocks = min(divide_up(FEW_TILES, tiles_across), divide_up(m, SHORTEST));
    if (blocks * TALLEST < m) blocks = divide_up(m, TALLEST);
    return (uint32_t)(divide_up(divide_up(m, blocks), ROWS) * ROWS);
}

void OF_KIND(panels)(const Product *p) {
    Call call = p->call;
    bool is_wide = p->shape.n > LANES && has_wide_registers();
    size_t across = divide_up(p->shape.n, (size_t)(is_wide ? WIDE_PATCH : NARROW_PATCH) * LANES);
    uint32_t height = choose_height(p->shape.m, across * layers_of(p));
    nam_space space = nam_tiled(nam_gpu_xyz(across * LANES, divide_up(p->shape.m, height), layers_of(p)), LANES);
    if (is_wide)
        nam_run_unchecked(call.flow, multiply_wide_panels, space, MATRICES_OF(p), height);
    else
        nam_run_unchecked(call.flow, multiply_narrow_panels, space, MATRICES_OF(p), height);
}
