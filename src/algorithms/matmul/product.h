/* What the files of nam_matmul share.
 *
 * The order of an exact sum is this. k is cut into segments, whose length depends on m, n and k alone. Each segment is
 * one chain of fused multiply-adds, by rising index. A lone segment starts from c or from 0. Several start from 0, and
 * are then added to c or to 0 one by one. Every result has 0 added last, so padding with zeros changes no bit. */
#ifndef NAM_ALGORITHMS_MATMUL_PRODUCT_H
#define NAM_ALGORITHMS_MATMUL_PRODUCT_H

#include "../common.h"

#define INLINE static inline __attribute__((always_inline))
#define ROLLED _Pragma("nounroll")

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

/* plan.c. The product has been checked, and c is not empty. */
void nam_record_product_(Product p);

/* Each file below is compiled for these kinds of factor: floats, any pairing that has a half or a bfloat16, doubles,
 * and bytes. */
typedef void Multiplier(const Product *p);

/* plain.c. The second sets p->c to the sum of the segments in `partial`. */
typedef void SegmentAdder(const Product *p, nam_span_ partial);
Multiplier nam_plain_f32_, nam_plain_mixed_, nam_plain_f64_, nam_plain_i8_;
SegmentAdder nam_add_segments_f32_, nam_add_segments_f64_, nam_add_segments_i8_;

#endif
