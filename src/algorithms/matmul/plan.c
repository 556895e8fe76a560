/* Chooses the nams for a product, and how k is cut into segments. */
#include "product.h"

typedef struct {
    Multiplier *plain;
    SegmentAdder *add_segments;
} Kind;

static const Kind floats = {nam_plain_f32_, nam_add_segments_f32_}, mixed = {nam_plain_mixed_, nam_add_segments_f32_},
                  doubles = {nam_plain_f64_, nam_add_segments_f64_}, bytes = {nam_plain_i8_, nam_add_segments_i8_};

void nam_record_product_(Product p) {
    Shape *shape = &p.shape;
    const Kind *kind = shape->a.type == NAM_DOUBLE_                                 ? &doubles
                       : shape->a.type == NAM_INT8_                                 ? &bytes
                       : shape->a.type == NAM_FLOAT_ && shape->b.type == NAM_FLOAT_ ? &floats
                                                                                    : &mixed;
    shape->segment = shape->k, shape->segments = 1;
    kind->plain(&p);
}
