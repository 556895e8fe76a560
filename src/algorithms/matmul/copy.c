/* Copies of factors, for units.c. Each line becomes an aligned row that ends with zeros up to a whole chunk. */
#include "product.h"

enum { PATCH = 32 / sizeof(T), WORD = 4 / sizeof(T) };

typedef T Word __attribute__((vector_size(4), may_alias));

/* A cell copies PATCH elements of a line, which fill a sector of the cache. x runs across the lines. */
static NAM void copy_across(const nam_space *s, nam_slice_mut(T) to, nam_slice(T) from, Layout layout, uint32_t k,
                            size_t step) {
    typedef T Chunk __attribute__((vector_size(WIDE), may_alias));
    enum { CHUNK = WIDE / sizeof(T) };
    const T *line = from.ptr + s->z * layout.batch_step + s->x;
    Chunk chunks[PATCH / CHUNK];
    UNROLLED_FOR(size_t i = 0; i < PATCH; i++) {
        size_t depth = s->y * PATCH + i;
        T found = line[min(depth, k - 1) * layout.step];
        chunks[i / CHUNK][i % CHUNK] = depth < k ? found : 0;
    }
    Chunk *out = (Chunk *)(to.ptr + (s->z * s->size_x + s->x) * step + s->y * PATCH);
    UNROLLED_FOR(size_t i = 0; i < PATCH / CHUNK; i++) out[i] = chunks[i];
}

/* A cell copies a word. x runs along a line. */
static NAM void copy_along(const nam_space *s, nam_slice_mut(T) to, nam_slice(T) from, Layout layout, uint32_t k) {
    const T *line = from.ptr + s->z * layout.batch_step + s->y * layout.step;
    Word word;
    UNROLLED_FOR(size_t i = 0; i < WORD; i++) {
        T found = line[min(s->x * WORD + i, k - 1)];
        word[i] = s->x * WORD + i < k ? found : 0;
    }
    ((Word *)to.ptr)[nam_index(s)] = word;
}

Layout NAM_JOIN_(NAM_JOIN_(nam_copy_factor_, T), _)(const Product *p, nam_span_ to, nam_span_ from, Layout layout,
                                                    size_t lines) {
    Call call = p->call;
    size_t step = copied_step(p->shape.k, sizeof(T));
    if (layout.is_across)
        nam_run_unchecked(call.flow, copy_across, nam_tiled(nam_gpu_xyz(lines, step / PATCH, p->batch), 32, 4),
                          AS(nam_slice_mut(T), to), AS(nam_slice(T), from), layout, p->shape.k, step);
    else
        nam_run_unchecked(call.flow, copy_along, nam_tiled(nam_gpu_xyz(step / WORD, lines, p->batch), 32, 4),
                          AS(nam_slice_mut(T), to), AS(nam_slice(T), from), layout, p->shape.k);
    return (Layout){lines * step, (uint32_t)step, layout.type, .is_aligned = true};
}
