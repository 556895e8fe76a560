#include <nam.h>
#include <string.h>

NAM void indexes(const nam_space *s, float *out) {
    out[s->x] = 1; // error: E0012
} // note: nam_slice_mut

NAM void reads_neighbour(const nam_space *s, const float *in, float *out) {
    *out = in[-1]; // error: E0012
}

static void put(float *to, size_t index) { to[index] = 1; } // error: E0012

NAM void indexes_in_helper(const nam_space *s, float *out) { put(out, nam_index(s)); }

NAM void writes_cell(const nam_space *s, const float *in) {
    *(float *)in = 1; // error: E0013
}

NAM void writes_slice(const nam_space *s, nam_slice(float) in) {
    memset((float *)in.ptr + s->x, 0, sizeof(float)); // error: E0013
}

typedef struct {
    float parts[4];
} quad;

static float sum(const float *values, int count) {
    float total = count > 1 ? values[1] : 0;
    for (int i = 0; i < count; i++) total += values[i];
    return total;
}

NAM void stays_inside(const nam_space *s, quad *q, const float *one) {
    q->parts[s->x % 4] = sum(one, 1);
    ((unsigned char *)q)[s->x % sizeof *q] ^= 1;
}

enum { CHANNELS = 1 };

NAM void one_channel(const nam_space *s, const quad *in, float *out) {
    for (int c = 0; c < CHANNELS; c++) out[c] = in[c].parts[2];
}

NAM void two_channels(const nam_space *s, float *out) {
    for (int c = 0; c < 2 * CHANNELS; c++) out[c] = 0; // error: E0012
}

static __attribute__((noinline)) void scale_all(float *values) {
    for (size_t i = 0; i < 100; i++) values[i] *= 2; // error: E0012
}

NAM void loops_in_helper(const nam_space *s, float *out) { scale_all(out); }
