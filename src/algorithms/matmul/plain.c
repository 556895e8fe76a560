/* The product with a cell for each element of c, which suits small and thin products and any device. */
#define RUN 8
#include "elements.h"

INLINE void read_line(Sums *to, const Element *from, Layout layout, size_t at, uint32_t count) {
    if (layout.is_aligned && !layout.is_across && count >= RUN)
        WITH_TYPE(type, layout, read_wide(to, from, type, at))
    else
        WITH_TYPE(type, layout, read_narrow(to, from, type, at, layout.is_across ? layout.step : 1, count))
}

/* x runs over a group of rows, so that narrow matrices fill their subgroups. */
static NAM void multiply_plainly(const nam_space *s, MATRICES, uint32_t rows) {
    uint32_t row = (uint32_t)s->y * rows + (uint32_t)s->x / shape.n, column = (uint32_t)s->x % shape.n;
    if (row >= shape.m) return;
    Layer layer = layer_at(&shape, s->z);
    Sum *out = &c.ptr[layer.c + place_in(shape.c, row, column)], sum = shape.accumulates ? *out : 0;
    ROLLED_FOR(uint32_t depth = layer.begin; depth < layer.end; depth += RUN) {
        Sums x, y;
        read_line(&x, a.ptr, shape.a, layer.a + place_in(shape.a, row, depth), layer.end - depth);
        read_line(&y, b.ptr, shape.b, layer.b + place_in(shape.b, column, depth), layer.end - depth);
        UNROLLED_FOR(int i = 0; i < RUN; i++) sum = multiply_add(x[i], y[i], sum);
    }
    *out = add(sum, 0);
}

enum { GROUP_CELLS = 1 << 20 };

static uint32_t rows_in_group(const Shape *shape) { return (uint32_t)min(shape->m, divide_up(GROUP_CELLS, shape->n)); }

/* The tiles are few, since a driver compiles the nam again for each. */
static nam_space space_of(const Shape *shape, size_t layers) {
    size_t rows = rows_in_group(shape), width = rows * shape->n;
    nam_space space = nam_gpu_xyz(width, divide_up(shape->m, rows), layers);
    return width <= TILE / 4 && layers > TILE ? nam_tiled(space, TILE / 8, 1, 8) : nam_tiled(space, TILE);
}

void OF_KIND(plain)(const Product *p) {
    Call call = p->call;
    nam_run_unchecked(call.flow, multiply_plainly, space_of(&p->shape, layers_of(p)), MATRICES_OF(p),
                      rows_in_group(&p->shape));
}

static NAM void add_segments(const nam_space *s, nam_slice_mut(Sum) c, nam_slice(Sum) partial, Shape shape) {
    size_t count = s->size_x;
    uint32_t row = (uint32_t)s->x / shape.n, column = (uint32_t)s->x % shape.n;
    Sum *out = &c.ptr[s->y * shape.c.batch_step + place_in(shape.c, row, column)], sum = shape.accumulates ? *out : 0;
    const Sum *first = partial.ptr + s->y * shape.segments * count + s->x;
    for (uint32_t i = 0; i < shape.segments; i++) sum = add(sum, first[i * count]);
    *out = sum;
}

void OF_KIND(add_segments)(const Product *p, nam_span_ partial) {
    Call call = p->call;
    nam_run_unchecked(call.flow, add_segments, nam_tiled(nam_gpu_xy((size_t)p->shape.m * p->shape.n, p->batch), TILE),
                      AS(nam_slice_mut(Sum), p->c), AS(nam_slice(Sum), partial), p->shape);
}
