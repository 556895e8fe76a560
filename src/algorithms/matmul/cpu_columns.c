/* A matrix times a few vectors on a CPU, in the exact order. The vectors are the rows of a. A cell sums one line of b,
 * so a gang reads neighbouring elements if the lines are stored across, and otherwise buffers its lanes' rows. */
#define RUN 1
#include "elements.h"

INLINE Sum sum_line(Sum sum, const Element *a, Layout layout, size_t a_at, const Element *b, nam_scalar_ b_type,
                    size_t b_at, size_t b_step, size_t depths) {
    size_t a_step = place_in(layout, 0, 1);
    ROLLED_FOR(size_t depth = 0; depth < depths; depth++)
        sum = multiply_add(read_one(a, layout.type, a_at + depth * a_step), read_one(b, b_type, b_at + depth * b_step),
                           sum);
    return sum;
}

static NAM void multiply_columns_in_gangs(const nam_space *s, MATRICES) {
    Layer layer = layer_at(&shape, s->z);
    size_t a_at = layer.a + place_in(shape.a, (uint32_t)s->y, layer.begin), depths = layer.end - layer.begin;
    size_t step = shape.b.step;
    Sum *first = &c.ptr[layer.c + place_in(shape.c, (uint32_t)s->y, 0)];
    Sum *out = first + s->x * place_in(shape.c, 0, 1), sum = shape.accumulates ? *out : 0;
    size_t across = layer.b + layer.begin * step + s->x, along = layer.b + s->x * step + layer.begin;
    if (shape.b.is_across)
        WITH_TYPE(type, shape.b, sum = sum_line(sum, a.ptr, shape.a, a_at, b.ptr, type, across, step, depths))
    else
        WITH_TYPE(type, shape.b, sum = sum_line(sum, a.ptr, shape.a, a_at, b.ptr, type, along, 1, depths))
    *out = add(sum, 0);
}

void OF_KIND(cpu_columns)(const Product *p) {
    Call call = p->call;
    nam_run_unchecked(call.flow, multiply_columns_in_gangs, nam_gpu_xyz(p->shape.n, p->shape.m, layers_of(p)),
                      MATRICES_OF(p));
}
