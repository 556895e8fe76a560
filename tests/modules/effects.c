/* The library of libraries.c. Version 2 changes only code. Version 3 changes one nam's parameters, and drops another.
 */
#include <assert.h>
#include <nam.h>

#if VERSION < 3
NAM void scale(const nam_space *s, const uint32_t *in, uint32_t *out, uint32_t by) { *out = *in * by + VERSION - 1; }

NAM void leaves(const nam_space *s, uint32_t *out) { *out = 9; }
#else
NAM void scale(const nam_space *s, const uint32_t *in, uint32_t *out, float by) { *out = (uint32_t)(*in * by); }
#endif

uint32_t offset = 100 * VERSION;

/* The C library has a function of this name. */
NAM void advance(const nam_space *s, uint32_t *value) { *value += offset; }

#if VERSION == 1
static NAM void reverse(const nam_space *s, nam_slice_mut(uint32_t) all, NAM_TILE uint32_t tile[8]) {
    tile[s->x] = all.ptr[s->x];
    nam_sync(s);
    all.ptr[s->x] = tile[7 - s->x];
}

NAM void transpose(const nam_space *s, int h, int w, const uint32_t from[h][w], uint32_t (*row)[h]) {
    for (int y = 0; y < h; y++) (*row)[y] = from[y][s->x];
}

NAM void fails(const nam_space *s, const uint32_t *in) { assert(*in != 5); }

typedef struct body {
    nam_float3 at;
    double spin[2];
    union {
        int16_t charge;
        bool is_neutral;
    };
    unsigned : 3, kind : 5;
    struct body *next;
} body;
NAM_TYPE(body);

typedef struct {
    nam_slice(body) bodies;
    enum { SLOW, QUICK } pace;
} world;

NAM void reflected(const nam_space *s, world w, _Atomic float *sum, NAM_PER_TILE const int8_t *level) {
    *sum += w.bodies.ptr[s->x].at.x + *level;
}
#endif
