/* The sums that one cell of a blocked product keeps in registers. A tile's block of c is SIDE square. The file that
 * includes this defines SIDE, PATCH_ROWS and PATCH_COLUMNS, and RUN as 4. */
#ifndef NAM_ALGORITHMS_MATMUL_PATCH_H
#define NAM_ALGORITHMS_MATMUL_PATCH_H

#include "bare_fma.h"

enum { ACROSS = SIDE / PATCH_COLUMNS, DOWN = SIDE / PATCH_ROWS, CELLS = ACROSS * DOWN };

/* A patch is made of runs that lie far apart, so that neighbouring cells read neighbouring runs. */
typedef struct {
    Sum sums[PATCH_ROWS][PATCH_COLUMNS];
} Patch;

INLINE uint32_t spread(uint32_t i, uint32_t cells) { return i / RUN * RUN * cells + i % RUN; }

/* The patch's first run in the block, down and across. 32 neighbouring cells cover 4 by 8 patches, for which they read
 * the fewest runs. */
INLINE uint32_t cell_of(const nam_space *s) { return (uint32_t)s->cell_x % CELLS; }
INLINE uint32_t run_down(const nam_space *s) { return cell_of(s) / (4 * ACROSS) * 4 + cell_of(s) / 8 % 4; }
INLINE uint32_t run_across(const nam_space *s) { return cell_of(s) / 32 % (ACROSS / 8) * 8 + cell_of(s) % 8; }
INLINE uint32_t first_row(const nam_space *s) { return (uint32_t)s->tile_y * SIDE + run_down(s) * RUN; }
INLINE uint32_t first_column(const nam_space *s) { return (uint32_t)s->tile_x * SIDE + run_across(s) * RUN; }

/* `a` and `b` hold one depth of the block's lines. */
INLINE void add_depth(const nam_space *s, Patch *patch, const Sums *a, const Sums *b) {
    Sums x[PATCH_ROWS / RUN], y[PATCH_COLUMNS / RUN];
    UNROLLED_FOR(uint32_t i = 0; i < PATCH_ROWS / RUN; i++) x[i] = (a + run_down(s))[i * DOWN];
    UNROLLED_FOR(uint32_t j = 0; j < PATCH_COLUMNS / RUN; j++) y[j] = (b + run_across(s))[j * ACROSS];
    UNROLLED_FOR(uint32_t i = 0; i < PATCH_ROWS; i++) {
        UNROLLED_FOR(uint32_t j = 0; j < PATCH_COLUMNS; j++)
            patch->sums[i][j] = multiply_add_barely(x[i / RUN][i % RUN], y[j / RUN][j % RUN], patch->sums[i][j]);
    }
}

/* Returns the least magnitude. Places past the edge repeat the last row or column. */
INLINE uint32_t load_patch(const nam_space *s, Patch *patch, const Sum *c, const Shape *shape) {
    uint32_t least = NO_MAGNITUDE;
    *patch = (Patch){0};
    if (!shape->accumulates) return least;
    UNROLLED_FOR(uint32_t i = 0; i < PATCH_ROWS; i++) {
        const Sum *row = c + min(first_row(s) + spread(i, DOWN), shape->m - 1) * shape->c.step;
        UNROLLED_FOR(uint32_t j = 0; j < PATCH_COLUMNS; j++) {
            patch->sums[i][j] = row[min(first_column(s) + spread(j, ACROSS), shape->n - 1)];
            note_magnitude(&least, patch->sums[i][j]);
        }
    }
    return least;
}

INLINE void store_patch(const nam_space *s, const Patch *patch, Sum *c, const Shape *shape) {
    int32_t rows = (int32_t)(shape->m - first_row(s)), columns = (int32_t)(shape->n - first_column(s));
    Sum *first = c + (size_t)first_row(s) * shape->c.step + first_column(s);
    UNROLLED_FOR(uint32_t i = 0; i < PATCH_ROWS; i++) {
        if ((int32_t)spread(i, DOWN) >= rows) return;
        Sum *row = first + (size_t)spread(i, DOWN) * shape->c.step;
        const Sum *sums = patch->sums[i];
        if (shape->c.is_aligned && (int32_t)spread(PATCH_COLUMNS - 1, ACROSS) < columns) {
            UNROLLED_FOR(uint32_t j = 0; j < PATCH_COLUMNS; j += RUN)
                *(Sums *)&row[spread(j, ACROSS)] =
                    (Sums){add(sums[j], 0), add(sums[j + 1], 0), add(sums[j + 2], 0), add(sums[j + 3], 0)};
        } else {
            UNROLLED_FOR(uint32_t j = 0; j < PATCH_COLUMNS; j++)
                if ((int32_t)spread(j, ACROSS) < columns) row[spread(j, ACROSS)] = add(sums[j], 0);
        }
    }
}

/* Makes and stores the patch's sums one by one, given the factors of the sum at `row` and `column` for each `depth`. */
#define SUM_CAREFULLY(s, to, shape, layer, x, y)                                                                \
    ROLLED_FOR(uint32_t number = 0; number < PATCH_ROWS * PATCH_COLUMNS; number++) {                            \
        uint32_t row = first_row(s) + spread(number / PATCH_COLUMNS, DOWN);                                     \
        uint32_t column = first_column(s) + spread(number % PATCH_COLUMNS, ACROSS);                             \
        if (row >= (shape).m || column >= (shape).n) continue;                                                  \
        Sum *out = (to) + (size_t)row * (shape).c.step + column, sum = (shape).accumulates ? *out : 0;          \
        ROLLED_FOR(uint32_t depth = (layer).begin; depth < (layer).end; depth++) sum = multiply_add(x, y, sum); \
        *out = add(sum, 0);                                                                                     \
    }

#endif
