/* The product on matrix units, for factors of the type T. A tile sums a block of c, and each subgroup keeps a patch of
 * that in fragments. The factors pass through tile memory in panels, and the next is on its way meanwhile.
 *
 * Factors move in chunks of WIDE bytes, and keep their layout. So they must be aligned, a line that is stored as a row
 * must end with zeros up to a whole chunk, and a must not be transposed. plan.c makes a copy of any other. */
#include "product.h"

#include <nam/matrix.h>

/* DOWN by ACROSS subgroups cover the block. */
enum { ROWS = SIDE, COLUMNS = SIDE, DOWN = 2, ACROSS = 2, DEPTH_CHUNKS = 8 };

#define SUM_OF__Float16 float
#define SUM_OF_nam_bf16 float
#define SUM_OF_int8_t int32_t
#define Sum NAM_JOIN_(SUM_OF_, T)

enum { STEP = NAM_FRAGMENT_SIDE, PATCH_ROWS = ROWS / DOWN / STEP, PATCH_COLUMNS = COLUMNS / ACROSS / STEP };
enum { CHUNK = WIDE / sizeof(T), DEPTH = DEPTH_CHUNKS * CHUNK };

/* The code is for subgroups of 32. Where they are narrower, several share a patch; where wider, cells share a chunk. */
enum { GROUPS = DOWN * ACROSS, CELLS = 32 * GROUPS };

typedef uint32_t Chunk __attribute__((vector_size(WIDE), may_alias));
typedef uint8_t ChunkBytes __attribute__((vector_size(WIDE), may_alias));

/* Each row of a panel has a spare chunk, which spreads a column over the banks. */
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define PANEL_CHUNKS(lines) LARGER((lines) * (DEPTH_CHUNKS + 1), DEPTH * ((lines) / CHUNK + 1))
typedef struct {
    Chunk a[ROWS * (DEPTH_CHUNKS + 1)], b[PANEL_CHUNKS(COLUMNS)];
} Panels;

enum { MOST_CHUNKS = LARGER(ROWS, COLUMNS) * DEPTH_CHUNKS / CELLS };

/* A cell's share in moving one factor: `count` chunks in one column of the panel, some rows apart. */
typedef struct {
    bool is_across;
    uint32_t width, count; /* `width` is that of the panel, in chunks */
    uint32_t row, column;
    const T *from[MOST_CHUNKS];
    size_t advance;
    Chunk chunks[MOST_CHUNKS];
} Mover;

INLINE uint32_t row_of(const Mover *m, uint32_t i) { return m->row + i * (CELLS / m->width); }

/* Lines past the end of the matrix repeat its last, and their sums are dropped. */
INLINE void start_moving(Mover *m, const T *matrix, size_t step, bool is_across, uint32_t side, uint32_t first,
                         uint32_t lines, uint32_t begin, uint32_t cell) {
    m->is_across = is_across;
    m->width = is_across ? side / CHUNK : DEPTH_CHUNKS, m->count = side * DEPTH_CHUNKS / CELLS;
    m->row = cell / m->width, m->column = cell % m->width;
    m->advance = is_across ? DEPTH * step : DEPTH;
    UNROLLED_FOR(uint32_t i = 0; i < m->count; i++)
        m->from[i] = is_across
                         ? matrix + (begin + row_of(m, i)) * step + min(first + m->column * CHUNK, (lines - 1) & -CHUNK)
                         : matrix + min(first + row_of(m, i), lines - 1) * step + begin + m->column * CHUNK;
}

INLINE Chunk read_chunk(const T *from) { return (Chunk) * (const ChunkBytes *)from; }

/* Starts to load a panel, of which only so many depths may exist. */
INLINE void fetch(Mover *m, uint32_t depths) {
    UNROLLED_FOR(uint32_t i = 0; i < m->count; i++) {
        bool exists = (m->is_across ? row_of(m, i) : m->column * CHUNK) < depths;
        m->chunks[i] = exists ? read_chunk(m->from[i]) : (Chunk){0};
        m->from[i] += m->advance;
    }
}

INLINE void fetch_both(Mover *x, Mover *y, uint32_t depths) {
    if (depths >= DEPTH)
        fetch(x, UINT32_MAX), fetch(y, UINT32_MAX);
    else
        fetch(x, depths), fetch(y, depths);
}

INLINE void deposit(const Mover *m, Chunk *panel) {
    Chunk *first = panel + m->row * (m->width + 1) + m->column;
    UNROLLED_FOR(uint32_t i = 0; i < m->count; i++) first[i * (CELLS / m->width) * (m->width + 1)] = m->chunks[i];
}

/* A subgroup's sums, and where they lie in the block. */
typedef struct {
    nam_fragment_c(Sum) sums[PATCH_ROWS][PATCH_COLUMNS];
} Patch;

INLINE uint32_t patch_row(const nam_space *s) { return nam_subgroup_index(s) / ACROSS % DOWN * PATCH_ROWS * STEP; }
INLINE uint32_t patch_column(const nam_space *s) { return nam_subgroup_index(s) % ACROSS * PATCH_COLUMNS * STEP; }

INLINE void add_panels(const nam_space *s, Patch *patch, const Panels *panels, bool is_across) {
    enum { ALONG = DEPTH + CHUNK, OVER = COLUMNS + CHUNK }; /* the elements in a panel's row */
    const T *a = (const T *)panels->a + patch_row(s) * ALONG;
    const T *b = (const T *)panels->b + patch_column(s) * (is_across ? 1 : ALONG);
    for (size_t depth = 0; depth < DEPTH; depth += nam_fragment_depth(T)) {
        nam_fragment_a(T) x[PATCH_ROWS];
        nam_fragment_b(T) y;
        for (size_t i = 0; i < PATCH_ROWS; i++) nam_fragment_load(s, &x[i], a + i * STEP * ALONG + depth, ALONG);
        for (size_t j = 0; j < PATCH_COLUMNS; j++) {
            if (is_across)
                nam_fragment_load(s, &y, b + depth * OVER + j * STEP, OVER);
            else
                nam_fragment_load_transposed(s, &y, b + j * STEP * ALONG + depth, ALONG);
            for (size_t i = 0; i < PATCH_ROWS; i++) nam_fragment_multiply_add(s, &patch->sums[i][j], &x[i], &y);
        }
    }
}

INLINE void sum_block(const nam_space *s, Patch *patch, const T *a, const T *b, const Shape *shape, Layer layer,
                      Panels *panels, bool is_across) {
    uint32_t cell = (uint32_t)s->cell_x % CELLS, top = (uint32_t)s->tile_y * ROWS, left = (uint32_t)s->tile_x * COLUMNS;
    Mover x, y;
    start_moving(&x, a + layer.a, shape->a.step, false, ROWS, top, shape->m, layer.begin, cell);
    start_moving(&y, b + layer.b, shape->b.step, is_across, COLUMNS, left, shape->n, layer.begin, cell);
    fetch_both(&x, &y, layer.end - layer.begin);
    ROLLED_FOR(uint32_t depths = layer.end - layer.begin;; depths -= DEPTH) {
        deposit(&x, panels->a), deposit(&y, panels->b);
        nam_sync(s);
        if (depths > DEPTH) fetch_both(&x, &y, depths - DEPTH);
        add_panels(s, patch, panels, is_across);
        if (depths <= DEPTH) break;
        nam_sync(s);
    }
}

typedef Sum Sums __attribute__((vector_size(WIDE), may_alias));
enum { RUN = WIDE / sizeof(Sum), STRIP_RUNS = PATCH_COLUMNS * STEP / RUN, STRIP_STEP = STRIP_RUNS + 2 };
_Static_assert(GROUPS *STEP *STRIP_STEP * sizeof(Sums) <= sizeof(Panels), "the panels have room for strips");

static inline Sum add(Sum x, Sum y) { return _Generic(x, float: x + y, default: (Sum)((uint32_t)x + (uint32_t)y)); }

INLINE void store_run(Sum *to, Sums run, int32_t count, const Shape *shape) {
    if (shape->c.is_aligned && count >= RUN) {
        Sums old = shape->accumulates ? *(Sums *)to : (Sums){0};
        UNROLLED_FOR(int i = 0; i < RUN; i++) run[i] = add(old[i], run[i]);
        *(Sums *)to = run;
    } else {
        UNROLLED_FOR(int i = 0; i < RUN; i++)
            if (i < count) to[i] = shape->accumulates ? add(to[i], run[i]) : run[i];
    }
}

/* Each row of fragments passes through a strip of tile memory, so that the lanes store whole rows together. `to` is
 * the patch's place in c, from which so many rows and columns exist. */
INLINE void store_patch(const nam_space *s, const Patch *patch, Sums *strip, Sum *to, int32_t rows, int32_t columns,
                        const Shape *shape) {
    for (int32_t i = 0; i < PATCH_ROWS; i++) {
        for (size_t j = 0; j < PATCH_COLUMNS; j++)
            nam_fragment_store(s, &patch->sums[i][j], (Sum *)strip + j * STEP, (size_t)STRIP_STEP * RUN);
        nam_subgroup_sync(s);
        for (uint32_t at = nam_lane(s); at < STEP * STRIP_RUNS; at += nam_subgroup_size(s)) {
            int32_t row = i * STEP + (int32_t)(at / STRIP_RUNS), column = (int32_t)(at % STRIP_RUNS * RUN);
            Sums run = strip[at / STRIP_RUNS * STRIP_STEP + at % STRIP_RUNS];
            store_run(to + (size_t)row * shape->c.step + column, run, row < rows ? columns - column : 0, shape);
        }
        nam_subgroup_sync(s);
    }
}

static NAM void multiply_on_units(const nam_space *s, nam_slice_mut(Sum) c, nam_slice(T) a, nam_slice(T) b,
                                  Shape shape) {
    NAM_TILE Panels panels;
    if (IS_ON_CPU) return;
    Layer layer = layer_at(&shape, s->tile_z);
    Patch patch;
    for (size_t i = 0; i < PATCH_ROWS; i++)
        for (size_t j = 0; j < PATCH_COLUMNS; j++) nam_fragment_fill(s, &patch.sums[i][j], 0);
    if (shape.b.is_across)
        sum_block(s, &patch, a.ptr, b.ptr, &shape, layer, &panels, true);
    else
        sum_block(s, &patch, a.ptr, b.ptr, &shape, layer, &panels, false);
    uint32_t top = (uint32_t)s->tile_y * ROWS + patch_row(s), left = (uint32_t)s->tile_x * COLUMNS + patch_column(s);
    nam_sync(s);
    if (nam_subgroup_index(s) >= GROUPS || top >= shape.m || left >= shape.n) return;
    store_patch(s, &patch, (Sums *)&panels + nam_subgroup_index(s) * STEP * STRIP_STEP,
                c.ptr + layer.c + (size_t)top * shape.c.step + left, (int32_t)(shape.m - top),
                (int32_t)(shape.n - left), &shape);
}

static void multiply(const Product *p) {
    Call call = p->call;
    size_t cells = LARGER(CELLS, GROUPS * nam_info(nam_flow_device(call.flow))->subgroup_size);
    nam_space space = nam_gpu_xyz(divide_up(p->shape.n, COLUMNS) * cells, divide_up(p->shape.m, ROWS), layers_of(p));
    nam_run_unchecked(call.flow, multiply_on_units, nam_tiled(space, cells), AS(nam_slice_mut(Sum), p->c),
                      AS(nam_slice(T), p->a), AS(nam_slice(T), p->b), p->shape);
}

#define BLOCKING NAM_JOIN_(NAM_JOIN_(nam_units_, T), NAM_JOIN_(_, NAM_JOIN_(SIDE, _)))
const Blocking BLOCKING = {multiply, ROWS, COLUMNS, 2 * CELLS, sizeof(Panels)};
