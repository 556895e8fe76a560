/* Parts of a space, for sharing work among devices or machines. A space is a stack of layers along its last axis of
 * more than one cell: planes in 3D, rows in 2D, cells in 1D. A part is a run of layers, which nam_run takes as it takes
 * a space.
 *
 * A nam cannot tell that it runs on a part: positions, sizes, tiles and nam_index are those of the whole space. But
 * per-cell arguments hold the part's elements alone, so that nobody needs room for the whole. */
#ifndef NAM_PART_H
#define NAM_PART_H

#include "space.h"

/* A part is a nam_space with its first layer in x, its end in y, and this marker, which is no valid position, in z. */
#define NAM_PART_ SIZE_MAX

NAM_INLINE_ int nam_layer_axis_(const nam_space *s) { return s->size_z != 1 ? 2 : s->size_y != 1 ? 1 : 0; }

/* The layers of the whole space, and the cells in each. */
NAM_INLINE_ size_t nam_layer_count(const nam_space *s) {
    return s->size_z != 1 ? s->size_z : s->size_y != 1 ? s->size_y : s->size_x;
}

NAM_INLINE_ size_t nam_layer_cells(const nam_space *s) { return nam_quotient_(nam_cell_count(s), nam_layer_count(s)); }

/* The layers [begin, end) of the whole space. A bad range is E2005 in nam_run. With a given tile, each end must lie on
 * an edge of a tile or of the space (E3003). */
NAM_INLINE_ nam_space nam_part(nam_space space, size_t begin, size_t end) {
    space.x = begin;
    space.y = end;
    space.z = NAM_PART_;
    return space;
}

/* A part's layers and its number of cells. A whole space counts as a part. */
NAM_INLINE_ size_t nam_part_begin(const nam_space *s) { return s->z == NAM_PART_ ? s->x : 0; }
NAM_INLINE_ size_t nam_part_end(const nam_space *s) { return s->z == NAM_PART_ ? s->y : nam_layer_count(s); }
NAM_INLINE_ size_t nam_part_cells(const nam_space *s) {
    return (nam_part_end(s) - nam_part_begin(s)) * nam_layer_cells(s);
}

/* Part `index` of `count` that cover the whole space, as evenly as whole tiles allow; a 1D space with no tile is cut at
 * multiples of 256. The last ones are empty if there is too little to go round. */
NAM_INLINE_ nam_space nam_split(nam_space space, size_t index, size_t count) {
    if (index >= count) return nam_part(space, 1, 0);
    int axis = nam_layer_axis_(&space);
    size_t unit = axis == 2 ? space.tile_size_z : axis == 1 ? space.tile_size_y : space.tile_size_x;
    if (!unit) unit = axis ? 1 : 256;
    size_t layers = nam_layer_count(&space), units = nam_tiles_along_(layers, unit);
    size_t each = units / count, larger = units % count;
    size_t begin = (index * each + (index < larger ? index : larger)) * unit;
    size_t end = begin + (each + (index < larger)) * unit;
    return nam_part(space, begin < layers ? begin : layers, end < layers ? end : layers);
}

#endif
