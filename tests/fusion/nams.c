/* The nams of nams.h. They lie in a file of their own so that the tests fuse nams of different files. */
#include "nams.h"

#include <math.h>
#include <string.h>

typedef uint32_t word;
typedef struct {
    uint8_t r, g, b;
} rgb;
typedef struct {
    uint16_t at[3];
} shorts;
typedef struct {
    word at[3];
} triple;
typedef struct {
    word at[16];
} block;

/* Any bits, as a float from 1 to 2: random bits would give NaNs, whose payloads are not promised. */
static float tame(float x) {
    word bits;
    memcpy(&bits, &x, sizeof bits);
    bits = (bits & 0x7FFFFF) | 0x3F800000;
    memcpy(&x, &bits, sizeof x);
    return x;
}

#define SIGNATURE(name, In, Out) void name(const nam_space *s, const In *in, Out *out, word k)

NAM SIGNATURE(add_words, word, word) { *out += *in + k; }
static NAM SIGNATURE(scale_words, word, word) { *out = *in * (k | 1); }
static NAM SIGNATURE(store_if, word, word) {
    if ((*in ^ k) & 4) *out = k;
}
static NAM SIGNATURE(read_after_write, word, word) {
    *out = *out * 3 + k;
    *out ^= *in >> 1;
}
static NAM SIGNATURE(by_position, word, word) {
    if (nam_in_bounds(s)) *out = *in + (word)(s->x + 1000 * s->y + 77777 * s->z + nam_index(s) * k + s->size_y);
}
static NAM SIGNATURE(by_tile, word, word) { *out += s->cell_x + s->tile_x * s->tile_size_x == s->x ? *in : k; }
static NAM SIGNATURE(in_a_loop, word, word) {
    word x = *in;
    for (word i = 0; i < (*in & 7); i++) x = x * 5 + k;
    *out ^= x;
}
static NAM SIGNATURE(in_an_array, word, word) {
    word table[8];
    for (word i = 0; i < 8; i++) table[i] = k * i * i;
    table[*out & 7] = 1;
    *out += table[*in & 7];
}
static NAM SIGNATURE(divide_floats, float, float) { *out = sqrtf(tame(*in)) / tame(*out) + (float)(k & 255); }
static NAM_FAST SIGNATURE(fast_floats, float, float) { *out = tame(*in) * tame(*out) - tame(*in) * (float)(k & 255); }
static NAM SIGNATURE(add_bytes, uint8_t, uint8_t) { *out = (uint8_t)(*out + *in + k); }
static NAM SIGNATURE(copy_bytes, uint8_t, uint8_t) { *out = *in; }
static NAM SIGNATURE(mix_shorts, int16_t, int16_t) { *out = (int16_t)(*in / 3 + (int16_t)k); }
static NAM SIGNATURE(byte_to_word, uint8_t, word) { *out = *in * k; }
static NAM SIGNATURE(word_to_byte, word, uint8_t) { *out ^= (uint8_t)(*in >> (k & 15)); }
static NAM SIGNATURE(mix_longs, uint64_t, uint64_t) { *out = *out * 0x9E3779B97F4A7C15u + (*in >> (k & 31)); }
static NAM SIGNATURE(turn_colors, rgb, rgb) { *out = (rgb){in->g, (uint8_t)(in->b + k), in->r}; }
static NAM SIGNATURE(set_green, uint8_t, rgb) { out->g = *in; }
static NAM SIGNATURE(turn_shorts, shorts, shorts) {
    for (int i = 0; i < 3; i++) out->at[i] = (uint16_t)(in->at[(i + 1) % 3] + k);
}
static NAM SIGNATURE(add_triples, triple, triple) {
    for (int i = 0; i < 3; i++) out->at[i] += in->at[i] * k;
}
static NAM SIGNATURE(index_triple, word, triple) { out->at[*in % 3] = k; }
static NAM SIGNATURE(copy_block, block, block) {
    block copy = *in;
    copy.at[15] += k;
    *out = copy;
}
static NAM SIGNATURE(sum_block, block, word) { *out = in->at[0] + in->at[15]; }

#define EXACT_OPERATIONS(X)          \
    X(add_words, word, word)         \
    X(scale_words, word, word)       \
    X(store_if, word, word)          \
    X(read_after_write, word, word)  \
    X(by_position, word, word)       \
    X(by_tile, word, word)           \
    X(in_a_loop, word, word)         \
    X(in_an_array, word, word)       \
    X(divide_floats, float, float)   \
    X(add_bytes, uint8_t, uint8_t)   \
    X(copy_bytes, uint8_t, uint8_t)  \
    X(mix_shorts, int16_t, int16_t)  \
    X(byte_to_word, uint8_t, word)   \
    X(word_to_byte, word, uint8_t)   \
    X(mix_longs, uint64_t, uint64_t) \
    X(turn_colors, rgb, rgb)         \
    X(set_green, uint8_t, rgb)       \
    X(turn_shorts, shorts, shorts)   \
    X(add_triples, triple, triple)   \
    X(index_triple, word, triple)    \
    X(copy_block, block, block)      \
    X(sum_block, block, word)

#define RUNNER(name, In, Out)                                                                    \
    static void run_##name(nam_flow *flow, nam_space space, const void *in, void *out, word k) { \
        nam_run(flow, name, space, (const In *)in, (Out *)out, k);                               \
    }
#define CALLER(name, In, Out) \
    static void call_##name(const nam_space *s, const void *in, void *out, word k) { name(s, in, out, k); }
#define FACTS(name, In, Out) \
    #name, sizeof(In), sizeof(Out), _Alignof(In) > _Alignof(Out) ? _Alignof(In) : _Alignof(Out), run_##name
#define ENTRY(name, In, Out) {FACTS(name, In, Out), call_##name},

EXACT_OPERATIONS(RUNNER)
EXACT_OPERATIONS(CALLER)
RUNNER(fast_floats, float, float)

const operation operations[] = {EXACT_OPERATIONS(ENTRY){FACTS(fast_floats, float, float), NULL}};
const size_t operation_count = sizeof operations / sizeof *operations;
