/* The geometry of a dispatch: its tile, and the pieces that it is split into to fit the device's tile counts and the
 * workspace, which holds the stacks and scratch of the cells in flight.
 *
 * A part of a space is planned as a space of its own. Only the header's origin, the size that the nam sees and the
 * bases of its per-cell arguments then move it to its place. */
#ifndef NAM_RUNTIME_KERNEL_GRID_H
#define NAM_RUNTIME_KERNEL_GRID_H

#include "runtime/backend/backend.h"

#define LARGE_GRID_CELLS (UINT64_C(1) << 19) /* coarsening or packing fewer would underfill a large GPU */

typedef struct {
    uint32_t size[3], tile[3]; /* in cells */
    uint32_t tiles[3];         /* tiles in the whole grid */
    uint32_t step[3];          /* tiles in a full piece */
    bool has_derived_tile;
    bool is_paced;            /* it may be cut further as it is submitted; see device/pace.h */
    uint32_t stack_stride;    /* for each cell */
    uint64_t scratch_bytes;   /* for each trailing cell */
    uint64_t workspace_bytes; /* no piece needs more */

    uint32_t domain[3];     /* the size of the whole space, of which this may be a part */
    uint32_t first_tile[3]; /* of the part */
    uint64_t first_cell;    /* the nam_index of the part's first cell */
} Grid;

/* A box of whole tiles. */
typedef struct {
    uint32_t origin[3], tiles[3];
    uint64_t stack_bytes, scratch_bytes; /* multiples of MEMORY_ALIGN */
} Piece;

/* Checks a space against the limits, and takes or derives its tile. `flags` and `name` are the nam's. */
nam_status grid_shape(Grid *grid, const nam_space *space, const Adapter *adapter, uint32_t flags, const char *name);

static inline uint64_t grid_volume(const uint32_t box[3]) { return saturating_mul((uint64_t)box[0] * box[1], box[2]); }

static inline bool grid_is_part(const Grid *grid) { return grid_volume(grid->size) != grid_volume(grid->domain); }

/* Plans the pieces of a grid that has its shape, its stride and its scratch, and is not empty. */
nam_status grid_split(Grid *grid, const Adapter *adapter, const char *name);

/* Makes the pieces of a planned grid that `is_paced` no larger than this, or one tile. */
void grid_limit_pieces(Grid *grid, const Adapter *adapter, uint64_t cells);

/* Whether a planned grid can run with a coarse variant of a nam that has these flags; and whether it is large enough to
 * gain by that. */
bool grid_may_coarsen(const Grid *grid, const Adapter *adapter, uint32_t flags, const nam_variant *coarse);
bool grid_gains_by_coarsening(const Grid *grid, const Adapter *adapter, const nam_variant *coarse);

/* The NAM_TRAIT_* bits of the dispatch. */
uint32_t grid_traits(const Grid *grid);

Piece grid_first_piece(const Grid *grid);

/* False after the last. */
bool grid_next_piece(const Grid *grid, Piece *piece);

#endif
