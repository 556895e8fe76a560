/* The nams that the package's tests launch. */
#include <assert.h>
#include <complex.h>
#include <nam.h>

NAM void scale(const nam_space *s, const float *in, float *out, float factor) { *out = *in * factor; }

NAM void exchange(const nam_space *s, int32_t *a, int32_t *b) {
    int32_t first = *a, second = *b;
    *a = second;
    *b = first;
}

NAM void place(const nam_space *s, uint32_t *out) { *out = s->x + 100 * s->y + 10000 * s->z; }

NAM void gather(const nam_space *s, nam_slice(float) table, const int32_t *index, float *out) {
    *out = (size_t)*index < table.len ? table.ptr[*index] : -1;
}

NAM void scatter(const nam_space *s, nam_slice_mut(float) all) { all.ptr[all.len - 1 - s->x] = (float)s->x; }

NAM void count(const nam_space *s, const char *letter, _Atomic uint32_t *total) { *total += *letter == 'a'; }

NAM void tile_sums(const nam_space *s, const int32_t *in, NAM_TILE int32_t part[8], NAM_PER_TILE int32_t *sum) {
    part[nam_cell_index(s)] = *in;
    nam_sync(s);
    *sum = 0;
    for (int i = 0; i < 8; i++) *sum += part[i];
}

NAM void transpose(const nam_space *s, int h, int w, const float from[h][w], float (*row)[h]) {
    for (int y = 0; y < h; y++) (*row)[y] = from[y][s->x];
}

typedef enum { RED, GREEN } colour;

NAM void integers(const nam_space *s, int8_t small, uint16_t medium, int64_t large, uint64_t huge, bool flag,
                  colour tint, int64_t (*out)[6]) {
    (*out)[0] = +small, (*out)[1] = medium, (*out)[2] = large, (*out)[3] = huge, (*out)[4] = flag, (*out)[5] = tint;
}

NAM void reals(const nam_space *s, float single, double wide, float complex turn, double complex *out) {
    *out = single + wide + turn;
}

typedef struct body {
    nam_float3 at;
    double spin[2];
    int16_t charge;
    int : 3, kind : 5;
} body;
NAM_TYPE(body);

NAM void push(const nam_space *s, body *b, body by) {
    b->at.y += by.at.y;
    b->spin[1] += by.spin[1];
    b->charge += b->kind;
    b->kind = by.kind;
}

typedef struct {
    nam_slice(body) bodies;
    const float *extra; /* or NULL */
    float weight;
} world;

NAM void weigh(const nam_space *s, world w, float *out) {
    *out = w.bodies.ptr[w.bodies.len - 1 - s->x].at.y * w.weight + (w.extra ? *w.extra : 0);
}

typedef struct {
    const float *target;
} reference;

NAM void follow(const nam_space *s, const reference *to, float *out) { *out = *to->target; }

NAM void divide(const nam_space *s, int64_t *value, int64_t by) { *value /= by; }

NAM void bump(const nam_space *s, const int64_t *index, nam_slice_atomic(float) bins) { bins.ptr[*index] += 1; }

NAM void insist(const nam_space *s, float *value) { assert(*value < 3); }

/* It takes time in proportion to `rounds`. */
NAM void churn(const nam_space *s, uint32_t *value, uint64_t rounds) {
    for (uint64_t i = 0; i < rounds; i++) *value = (*value ^ *value >> 15) * 747796405u + 1;
}
