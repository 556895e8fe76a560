/* Spaces: the domain of a dispatch, and a cell's place in it. Given the same tile, every function here gives the same
 * bits on every device and in a direct call. */
#ifndef NAM_SPACE_H
#define NAM_SPACE_H

#include "base.h"

typedef struct nam_space {
    size_t x, y, z;                               /* the position in the domain */
    size_t cell_x, cell_y, cell_z;                /* the position in the tile */
    size_t tile_x, tile_y, tile_z;                /* the tile's position in the grid of tiles */
    size_t size_x, size_y, size_z;                /* each at most 2^32 - 1 */
    size_t tile_size_x, tile_size_y, tile_size_z; /* 0 until given or derived */
} nam_space;

typedef struct nam_size2 {
    size_t x, y;
} nam_size2;

typedef struct nam_size3 {
    size_t x, y, z;
} nam_size3;

typedef struct nam_float2 {
    float x, y;
} nam_float2;

typedef struct nam_float3 {
    float x, y, z;
} nam_float3;

/* namcc keeps the arithmetic of these functions exact under NAM_FAST. */
#ifdef __NAM_DEVICE__
#define NAM_EXACT_ NAM_INLINE_ __attribute__((section("nam.exact")))
#else
#define NAM_EXACT_ NAM_INLINE_
#endif

/* Domains, for nam_run. The runtime derives a tile unless nam_tiled gives one. */

NAM_INLINE_ nam_space nam_gpu_xyz(size_t width, size_t height, size_t depth) {
    nam_space space = {0, 0, 0, 0, 0, 0, 0, 0, 0, width, height, depth, 0, 0, 0};
    return space;
}

NAM_INLINE_ nam_space nam_gpu_xy(size_t width, size_t height) { return nam_gpu_xyz(width, height, 1); }
NAM_INLINE_ nam_space nam_gpu_x(size_t count) { return nam_gpu_xyz(count, 1, 1); }

/* Single points in a 1x1x1 tile, for direct calls. */

NAM_INLINE_ nam_space nam_cpu_xyz(size_t x, size_t y, size_t z, size_t width, size_t height, size_t depth) {
    nam_space space = {x, y, z, 0, 0, 0, x, y, z, width, height, depth, 1, 1, 1};
    return space;
}

NAM_INLINE_ nam_space nam_cpu_xy(size_t x, size_t y, size_t width, size_t height) {
    return nam_cpu_xyz(x, y, 0, width, height, 1);
}

NAM_INLINE_ nam_space nam_cpu_x(size_t x, size_t count) { return nam_cpu_xyz(x, 0, 0, count, 1, 1); }

/* nam_space nam_tiled(nam_space space, x[, y[, z]]): the same domain or point, with this tile. */
#define nam_tiled(...) NAM_TILED_(__VA_ARGS__, 1, 1, 1)
#define NAM_TILED_(space, x, y, z, ...) nam_tiled_(space, x, y, z)

NAM_INLINE_ size_t nam_quotient_(size_t a, size_t b) { return b ? a / b : 0; }

NAM_INLINE_ nam_space nam_tiled_(nam_space s, size_t x, size_t y, size_t z) {
    s.tile_size_x = x;
    s.tile_size_y = y;
    s.tile_size_z = z;
    s.tile_x = nam_quotient_(s.x, x);
    s.tile_y = nam_quotient_(s.y, y);
    s.tile_z = nam_quotient_(s.z, z);
    s.cell_x = s.x - s.tile_x * x;
    s.cell_y = s.y - s.tile_y * y;
    s.cell_z = s.z - s.tile_z * z;
    return s;
}

/* Positions and counts. Indices run along x first. */

NAM_INLINE_ nam_size2 nam_pos_xy(const nam_space *s) {
    nam_size2 position = {s->x, s->y};
    return position;
}

NAM_INLINE_ nam_size3 nam_pos_xyz(const nam_space *s) {
    nam_size3 position = {s->x, s->y, s->z};
    return position;
}

NAM_INLINE_ size_t nam_index(const nam_space *s) { return s->x + (s->y + s->z * s->size_y) * s->size_x; }
NAM_INLINE_ size_t nam_cell_count(const nam_space *s) { return s->size_x * s->size_y * s->size_z; }

NAM_INLINE_ size_t nam_cell_index(const nam_space *s) {
    return s->cell_x + (s->cell_y + s->cell_z * s->tile_size_y) * s->tile_size_x;
}

NAM_INLINE_ size_t nam_tiles_along_(size_t size, size_t tile) { return nam_quotient_(size + tile - 1, tile); }

NAM_INLINE_ size_t nam_tile_index(const nam_space *s) {
    size_t row = s->tile_y + s->tile_z * nam_tiles_along_(s->size_y, s->tile_size_y);
    return s->tile_x + row * nam_tiles_along_(s->size_x, s->tile_size_x);
}

NAM_INLINE_ size_t nam_tile_count(const nam_space *s) {
    return nam_tiles_along_(s->size_x, s->tile_size_x) * nam_tiles_along_(s->size_y, s->tile_size_y) *
           nam_tiles_along_(s->size_z, s->tile_size_z);
}

/* A nam that can reach nam_sync runs for whole tiles; these tell the trailing cells from the real ones. */

NAM_INLINE_ bool nam_in_bounds_x(const nam_space *s) { return s->x < s->size_x; }
NAM_INLINE_ bool nam_in_bounds_xy(const nam_space *s) { return nam_in_bounds_x(s) && s->y < s->size_y; }
NAM_INLINE_ bool nam_in_bounds(const nam_space *s) { return nam_in_bounds_xy(s) && s->z < s->size_z; }

NAM_INLINE_ bool nam_is_tile_leader(const nam_space *s) { return (s->cell_x | s->cell_y | s->cell_z) == 0; }
NAM_INLINE_ bool nam_is_global_leader(const nam_space *s) { return (s->x | s->y | s->z) == 0; }

/* Pictures. */

NAM_EXACT_ float nam_centre_(size_t position, size_t size) { return ((float)position + 0.5f) / (float)size; }

/* The cell's centre, from 0 to 1. */
NAM_EXACT_ nam_float2 nam_uv(const nam_space *s) {
    nam_float2 uv = {nam_centre_(s->x, s->size_x), nam_centre_(s->y, s->size_y)};
    return uv;
}

NAM_EXACT_ nam_float3 nam_uvw(const nam_space *s) {
    nam_float3 uvw = {nam_centre_(s->x, s->size_x), nam_centre_(s->y, s->size_y), nam_centre_(s->z, s->size_z)};
    return uvw;
}

/* The cell's centre, from -1 to 1, with y pointing up. */
NAM_EXACT_ nam_float2 nam_ndc(const nam_space *s) {
    nam_float2 uv = nam_uv(s), ndc = {2.0f * uv.x - 1.0f, 1.0f - 2.0f * uv.y};
    return ndc;
}

NAM_EXACT_ float nam_aspect_ratio(const nam_space *s) { return (float)s->size_x / (float)s->size_y; }

NAM_EXACT_ uint32_t nam_channel_(float value) {
    return (uint32_t)((value > 0.0f ? (value < 1.0f ? value : 1.0f) : 0.0f) * 255.0f);
}

/* 0xAARRGGBB. Each channel is clamped to 0..1 (NaN is 0), times 255, truncated. */
NAM_EXACT_ uint32_t nam_rgba_color(float r, float g, float b, float a) {
    return nam_channel_(a) << 24 | nam_channel_(r) << 16 | nam_channel_(g) << 8 | nam_channel_(b);
}

NAM_EXACT_ uint32_t nam_rgb_color(float r, float g, float b) { return nam_rgba_color(r, g, b, 1.0f); }

/* void nam_sync(const nam_space *): waits for the whole tile, and orders its accesses to tile memory and slices. All
 * cells of a tile must reach the same call. In a direct call it does nothing, and is E2007 in a tile of several cells.
 *
 * nam_uniform(x): x, a number or a pointer, with the promise that it is the same in all cells of the tile. */
#ifdef __NAM_DEVICE__
void __nam_sync(void) __attribute__((convergent, nothrow));
uint64_t __nam_uniform(uint64_t bits) __attribute__((const, nothrow));

#define nam_sync(space) ((void)(space), __nam_sync())
#define nam_uniform(...)                                                               \
    __extension__({                                                                    \
        __typeof__((void)0, (__VA_ARGS__)) nam_same_ = (__VA_ARGS__);                  \
        NAM_ASSERT_(sizeof nam_same_ <= 8, "nam_uniform takes a number or a pointer"); \
        uint64_t nam_bits_ = 0;                                                        \
        __builtin_memcpy(&nam_bits_, &nam_same_, sizeof nam_same_);                    \
        nam_bits_ = __nam_uniform(nam_bits_);                                          \
        __builtin_memcpy(&nam_same_, &nam_bits_, sizeof nam_same_);                    \
        nam_same_;                                                                     \
    })
#else
#define nam_sync(space) nam_sync_(__FILE__, __LINE__, space)
#define nam_uniform(...) (__VA_ARGS__)
#endif

NAM_API void nam_sync_(NAM_SITE_, const nam_space *space);

#endif
