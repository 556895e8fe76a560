/* What the files of nam_matmul share.
 *
 * The order of an exact sum is this. k is cut into segments, whose length depends on m, n and k alone. Each segment is
 * one chain of fused multiply-adds, by rising index. A lone segment starts from c or from 0. Several start from 0, and
 * are then added to c or to 0 one by one. Every result has 0 added last, so padding with zeros changes no bit. */
#ifndef NAM_ALGORITHMS_MATMUL_PRODUCT_H
#define NAM_ALGORITHMS_MATMUL_PRODUCT_H

#include "../common.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED_FOR(...) UNROLLED for (__VA_ARGS__)
#define ROLLED_FOR(...) _Pragma("nounroll") for (__VA_ARGS__)

/* The nams for GPUs never run on a CPU. They return if this holds, which spares the library that code. */
#ifdef __NAM_DEVICE__
#define IS_ON_CPU __nam_is_serial()
#else
#define IS_ON_CPU true
#endif

/* The widest load, in bytes; and what the length of a segment is a multiple of, in elements. */
enum { WIDE = 16, SEGMENT_UNIT = 64 };

/* A factor is a set of lines, each k deep: the rows of a, or the columns of b. Steps count elements. */
typedef struct {
    size_t batch_step;
    uint32_t step;   /* between stored rows */
    uint8_t type;    /* a nam_scalar_ */
    bool is_across;  /* a stored row runs across the lines, and is not one of them */
    bool is_aligned; /* every stored row starts at a multiple of WIDE bytes */
} Layout;

/* All that the nams know of a product but its views. Their z counts segments, and then the batch. */
typedef struct {
    Layout a, b, c;
    uint32_t m, n, k;
    uint32_t segment, segments;
    bool accumulates, is_exact;
} Shape;

typedef struct {
    Call call;
    nam_span_ c, a, b;
    Shape shape;
    size_t batch;
} Product;

static inline size_t layers_of(const Product *p) { return p->batch * p->shape.segments; }

/* The part of k that a nam's layer sums, and where its matrices start. */
typedef struct {
    uint32_t begin, end;
    size_t a, b, c;
} Layer;

static inline Layer layer_at(const Shape *shape, size_t z) {
    uint32_t item = (uint32_t)z / shape->segments, begin = ((uint32_t)z - item * shape->segments) * shape->segment;
    return (Layer){begin, (uint32_t)min(begin + shape->segment, shape->k), item * shape->a.batch_step,
                   item * shape->b.batch_step, z * shape->c.batch_step};
}

static inline size_t place_in(Layout layout, uint32_t line, uint32_t depth) {
    return layout.is_across ? (size_t)depth * layout.step + line : (size_t)line * layout.step + depth;
}

/* Records the nams that sum each layer into its own matrix of c. k is not 0, except for plain.c. */
typedef void Multiplier(const Product *p);

enum { REDUCTION_BYTES = 4096 }; /* of tile memory, for nam_tile_reduce */

/* A multiplier whose tiles sum blocks of c, and the most that it asks of the device for a tile. */
typedef struct {
    Multiplier *multiply;
    size_t rows, columns, cells, tile_bytes;
} Blocking;

/* Sets p->c to the sum of the segments in `partial`. */
typedef void SegmentAdder(const Product *p, nam_span_ partial);

/* Records a copy of a factor, in the form that some multiplier wants. Returns the copy's layout. */
typedef Layout Copier(const Product *p, nam_span_ to, nam_span_ from, Layout layout, size_t lines);

/* copy.c, whose copy has so many elements for each line. */
Copier nam_copy_factor_uint8_t_, nam_copy_factor_uint16_t_;
static inline size_t copied_step(size_t k, size_t size) { return divide_up(k * size, 2 * WIDE) * 2 * WIDE / size; }

/* packed.c, whose copy has packed_strip sums for each PACKED_SIDE lines. */
enum { PACKED_SIDE = 128, PACKED_DEPTH = 32 };
static inline size_t packed_depths(size_t k) { return divide_up(k, PACKED_DEPTH) * PACKED_DEPTH; }
static inline size_t packed_strip(size_t k) {
    return (packed_depths(k) + divide_up(k, (size_t)PACKED_DEPTH * PACKED_SIDE)) * PACKED_SIDE;
}

/* `large` may be NULL. */
typedef struct {
    const Blocking *small, *large;
} Blockings;

/* The nams for one kind of factor: floats, any pairing with a half or a bfloat16, doubles, or bytes. */
typedef struct {
    Multiplier *plain, *columns, *dots, *cpu_columns, *cpu_dots, *panels;
    SegmentAdder *add_segments;
    Blockings blocks, units[NAM_INT8_ + 1]; /* the units by the type of both factors */
    Copier *pack, *copy;                    /* for the large blocks, and for the units */
} Kind;

/* describe.c. Fills in all but the call and the segments. Returns false if there is nothing to do. */
bool nam_describe_product_(Product *p, bool is_fast, nam_matrix_ c, nam_matrix_ a, nam_matrix_ b,
                           const nam_product *given);

/* plan.c */
void nam_record_product_(Product p, const Kind *kind);

#endif
