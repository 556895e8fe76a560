/* A few vectors times a matrix on a GPU. The vectors are the rows of a. b is aligned, and stored with its lines across,
 * of which it has a multiple of 8. Memory is the limit, so each cell sums a run of neighbouring lines, which it reads
 * at once. The order is the exact one. */
#define RUN (IS_KIND(mixed) || IS_KIND(i8) ? 8 : 4)
#include "bare_fma.h"

enum { IN_FLIGHT = 4 };

typedef struct {
    const Element *a, *b;
    size_t a_at, b_at, a_step, b_step;
} Reader;

INLINE void add_depths(Sums *sums, Reader *from, Layout a, Layout b, uint32_t count, bool is_careful) {
    Sums y[IN_FLIGHT];
    Sum x[IN_FLIGHT];
    WITH_TYPE(type, b, {
        UNROLLED_FOR(uint32_t i = 0; i < count; i++) read_wide(&y[i], from->b, type, from->b_at + i * from->b_step);
    })
    WITH_TYPE(type, a, {
        UNROLLED_FOR(uint32_t i = 0; i < count; i++) x[i] = read_one(from->a, type, from->a_at + i * from->a_step);
    })
    UNROLLED_FOR(uint32_t i = 0; i < count; i++) {
        UNROLLED_FOR(int j = 0; j < RUN; j++)
            (*sums)[j] =
                is_careful ? multiply_add(x[i], y[i][j], (*sums)[j]) : multiply_add_barely(x[i], y[i][j], (*sums)[j]);
    }
    from->a_at += count * from->a_step, from->b_at += count * from->b_step;
}

static NAM void multiply_columns(const nam_space *s, MATRICES) {
    if (IS_ON_CPU) return;
    Layer layer = layer_at(&shape, s->z);
    uint32_t row = (uint32_t)s->y, column = (uint32_t)s->x * RUN, depths = layer.end - layer.begin;
    size_t a_at = layer.a + place_in(shape.a, row, layer.begin), b_at = layer.b + (size_t)layer.begin * shape.b.step;
    Reader from = {a.ptr, b.ptr, a_at, b_at + column, place_in(shape.a, 0, 1), shape.b.step};
    Sum *out = &c.ptr[layer.c + place_in(shape.c, row, column)];
    size_t step = place_in(shape.c, 0, 1);
    Sums sums = {0};
    if (shape.accumulates)
        UNROLLED_FOR(int j = 0; j < RUN; j++) sums[j] = out[j * step];
    if (shape.is_exact)
        ROLLED_FOR(; depths >= IN_FLIGHT; depths -= IN_FLIGHT)
            add_depths(&sums, &from, shape.a, shape.b, IN_FLIGHT, true);
    ROLLED_FOR(; depths >= IN_FLIGHT; depths -= IN_FLIGHT) add_depths(&sums, &from, shape.a, shape.b, IN_FLIGHT, false);
    ROLLED_FOR(; depths; depths--) add_depths(&sums, &from, shape.a, shape.b, 1, true);
    if (shape.c.is_aligned && step == 1)
        *(Sums *)out = sums + 0;
    else
        UNROLLED_FOR(int j = 0; j < RUN; j++) out[j * step] = add(sums[j], 0);
}

void OF_KIND(columns)(const Product *p) {
    Call call = p->call;
    nam_space space = nam_gpu_xyz(p->shape.n / RUN, p->shape.m, layers_of(p));
    nam_run_unchecked(call.flow, multiply_columns, nam_tiled(space, TILE / 2), MATRICES_OF(p));
}
