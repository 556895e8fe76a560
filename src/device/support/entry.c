/* What a cell does before its nam runs: it finds its place, and its elements. All of this is inlined, and what the
 * traits rule out costs nothing. */
#include "device/support/support.h"

#include "abi/checked.h"

#include <nam/error.h>
#include <nam/space.h>

__attribute__((convergent, nothrow)) uint32_t __nam_subgroup_shuffle(uint32_t bits, uint32_t lane);

typedef struct {
    uint64_t position;
    uint32_t cell, tile, size, tile_size;
    bool in_bounds;
} axis_place;

INLINE bool is_large(void) { return __nam_traits() & NAM_TRAIT_LARGE; }

INLINE uint32_t first_tile(uint32_t axis) { return is_large() ? __nam_header()->origin[axis] : 0; }

/* Only the trailing cells of a large domain can lie beyond 32 bits. */
INLINE axis_place locate_on(uint32_t axis, uint32_t flat, bool whole_tiles) {
    if (__nam_traits() & flat) return (axis_place){0, 0, 0, 1, 1, true};
    uint32_t cell = __nam_cell_id(axis), tile_size = __nam_tile_size(axis);
    uint32_t tile = first_tile(axis) + __nam_group_id(axis), size = __nam_domain_size(axis);
    uint32_t low = tile * tile_size + cell;
    uint32_t high = is_large() ? (uint32_t)(((uint64_t)tile * tile_size + cell) >> 32) : 0;
    uint64_t position = whole_tiles ? (uint64_t)high << 32 | low : low;
    return (axis_place){position, cell, tile, size, tile_size, (low < size) & (high == 0)};
}

INLINE bool locate(nam_space *s, bool whole_tiles) {
    axis_place x = locate_on(0, 0, whole_tiles), y = locate_on(1, NAM_TRAIT_FLAT_Y, whole_tiles),
               z = locate_on(2, NAM_TRAIT_FLAT_Z, whole_tiles);
    *s = (nam_space){x.position, y.position, z.position, x.cell, y.cell,      z.cell,      x.tile,     y.tile,
                     z.tile,     x.size,     y.size,     z.size, x.tile_size, y.tile_size, z.tile_size};
    return x.in_bounds & y.in_bounds & z.in_bounds;
}

/* Returns whether the cell runs. */
ALWAYS_INLINED uint32_t __nam_locate(nam_space *s, uint32_t whole_tiles) {
    return locate(s, whole_tiles) || whole_tiles;
}

INLINE uint64_t element_index(const nam_space *s) {
    uint32_t row = (uint32_t)s->y + (uint32_t)s->z * (uint32_t)s->size_y;
    return is_large() ? nam_index(s) : (uint32_t)s->x + row * (uint32_t)s->size_x;
}

ALWAYS_INLINED char *__nam_own_element(const nam_space *s, char *base, uint64_t size) {
    return base + element_index(s) * size;
}

INLINE uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

/* A trailing cell's number among those of its piece: the cells before it, less the ones that are in bounds. */
INLINE uint64_t trailing_index(const nam_space *s) {
    uint64_t x0 = first_tile(0) * s->tile_size_x, y0 = first_tile(1) * s->tile_size_y;
    uint64_t z0 = first_tile(2) * s->tile_size_z;
    uint64_t x = s->x - x0, y = s->y - y0, z = s->z - z0;
    uint64_t width = __nam_group_count(0) * s->tile_size_x, height = __nam_group_count(1) * s->tile_size_y;
    uint64_t columns = least(width, s->size_x - x0), rows = least(height, s->size_y - y0), layers = s->size_z - z0;
    uint64_t in_bounds = least(z, layers) * rows * columns;
    if (z < layers) in_bounds += least(y, rows) * columns + (y < rows ? columns : 0);
    return x + (y + z * height) * width - in_bounds;
}

/* A trailing cell's scratch is `stride` bytes, of which this element has those from `offset`. Both are multiples of
 * 16. */
ALWAYS_INLINED char *__nam_element_or_scratch(const nam_space *s, char *base, uint64_t size, uint64_t offset,
                                              uint64_t stride) {
    if (__builtin_expect(nam_in_bounds(s), 1)) return base + element_index(s) * size;
    char *scratch = __nam_scratch() + trailing_index(s) * stride + offset;
    __builtin_memset(__builtin_assume_aligned(scratch, 16), 0, (size + 3) & ~3u);
    return scratch;
}

/* Records a fault if it is the first, and returns whether it was. */
INLINE bool report(nam_fault *fault, uint32_t site) {
    uint32_t unclaimed = 0;
    if (!__atomic_compare_exchange_n(&fault->claimed, &unclaimed, 1, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return false;
    nam_space s;
    locate(&s, true);
    fault->tag = __nam_header()->tag;
    fault->site = site;
    fault->cell[0] = s.x;
    fault->cell[1] = s.y;
    fault->cell[2] = s.z;
    return true;
}

INLINE nam_fault *first_fault(void) { return &((nam_status_block *)__nam_header()->status)->fault; }

ALWAYS_INLINED void __nam_report_fault(uint32_t site) { report(first_fault(), site); }

ALWAYS_INLINED void __nam_report_access(uint32_t event, uint64_t offset, uint64_t extent, uint64_t bytes) {
    nam_fault *fault = first_fault();
    if (!report(fault, event / NAM_EVENT_KINDS)) return;
    fault->finding.code = NAM_ERROR_OUT_OF_BOUNDS;
    fault->finding.event = event;
    fault->finding.offset = offset;
    fault->finding.extent = extent;
    fault->finding.bytes = bytes;
}

ALWAYS_INLINED uint32_t __nam_has_fault(void) {
    return __nam_header()->status && __atomic_load_n(&first_fault()->claimed, __ATOMIC_RELAXED);
}

/* Once the loops of a subgroup have spent older lavapipe's budget of iterations, every loop ends after its first. */
ALWAYS_INLINED void __nam_check_loop_cap(void) {
    if (!(__nam_traits() & NAM_TRAIT_OLD_LAVAPIPE)) return;
    uint32_t ones = __nam_native_zero();
    for (uint32_t left = 2 + ones; left; left--) ones = 2 * ones + 1;
    if (ones != 3) report(first_fault(), NAM_SITE_LOOP_CAP);
}

/* Where a tile is no multiple of the subgroup, Vulkan does not say how cells are dealt to lanes. */
ALWAYS_INLINED void __nam_check_lanes(void) {
    uint32_t size = __nam_subgroup_size(), width = __nam_tile_size(0), height = __nam_tile_size(1);
    if (width * height * __nam_tile_size(2) % size == 0) return;
    uint32_t index = __nam_cell_id(0) + (__nam_cell_id(1) + __nam_cell_id(2) * height) * width, lane = index % size;
    uint32_t own = __nam_subgroup_shuffle(index, lane), first = __nam_subgroup_shuffle(index, 0);
    if (own != index || first != index - lane) report(first_fault(), NAM_SITE_LANES);
}
