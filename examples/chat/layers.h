/* The nams of a transformer. A token's state is a vector x of floats. Each layer adds two things to it:
 *
 *     x += attention_output * attend(rotate(query_key_value * normalize(x)))
 *     x += down * swiglu(gate_up * normalize(x))
 *
 * A prompt has a row of x for each token, so its products go to nam_matmul_fast, and each of the other steps is a nam.
 * Decoding has only one row. Its time goes into reading the weights and starting dispatches, so there each product is
 * one nam with the steps before and after it. */
#ifndef CHAT_LAYERS_H
#define CHAT_LAYERS_H

#include "transformer.h"

#include <math.h>

NAM_TYPE_ALIAS(Token, uint64_t);

enum { MAX_ATTENTION_TILE = 1024 };

/* Neighbours that a GPU loads at once, since they are aligned. */
typedef struct {
    _Alignas(16) uint32_t pairs[4];
} Bf16x8;
typedef struct {
    _Alignas(16) float at[4];
} Floatx4;
typedef struct {
    _Alignas(16) float at[8];
} Floatx8;

NAM_TYPE(Bf16x8);
NAM_TYPE(Floatx4);
NAM_TYPE(Floatx8);

static inline float weight(const Bf16x8 *eight, int i) {
    return nam_bf16_to((nam_bf16){(uint16_t)(eight->pairs[i / 2] >> i % 2 * 16)});
}

/* What attention needs beside the queries. Keys and values are indexed by head, position and element. */
typedef struct {
    uint32_t heads, kv_heads, head_size, context;
    nam_slice(uint32_t) position;   /* of x's first row in the sequence */
    nam_slice(nam_float2) rotation; /* a cosine and a sine for each position and each pair of elements */
} Heads;

typedef struct {
    nam_slice_mut(float) queries, keys, values;
} Projections;

/* Steps that both ways share. */

static inline float inverse_rms(float squares, size_t count, float epsilon) {
    return 1 / sqrtf(squares / (float)count + epsilon);
}

static inline float swiglu(float gate, float up) { return gate / (1 + expf(-gate)) * up; }

/* Takes two neighbours among a row's stacked queries, keys and values, and puts them where `attend` will look. Queries
 * and keys are first turned by an angle that grows with the position. */
static inline void rotate_and_store(Heads h, Projections to, uint32_t row, uint32_t pair, nam_float2 v) {
    uint32_t pairs = h.head_size / 2, head = pair / pairs, i = pair % pairs, position = h.position.ptr[0] + row;
    nam_float2 turn = head < h.heads + h.kv_heads ? h.rotation.ptr[position * pairs + i] : (nam_float2){1, 0};
    float *out = to.queries.ptr + (row * h.heads + head) * h.head_size;
    if (head >= h.heads) {
        uint32_t kv_head = head - h.heads;
        out = kv_head < h.kv_heads ? to.keys.ptr : to.values.ptr;
        out += ((size_t)(kv_head % h.kv_heads) * h.context + position) * h.head_size;
    }
    out[2 * i] = v.x * turn.x - v.y * turn.y;
    out[2 * i + 1] = v.y * turn.x + v.x * turn.y;
}

/* Space: width, rows. */
static NAM void embed(const nam_space *s, nam_slice(Token) tokens, nam_slice(nam_bf16) embedding, float *x) {
    *x = nam_bf16_to(embedding.ptr[tokens.ptr[s->y] * s->size_x + s->x]);
}

static NAM void advance(const nam_space *s, uint32_t *position, uint32_t rows) { *position += rows; }

static inline float dot(const Floatx4 *a, const Floatx4 *b, size_t count) {
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i].at[0] * b[i].at[0] + a[i].at[1] * b[i].at[1] + a[i].at[2] * b[i].at[2] + a[i].at[3] * b[i].at[3];
    return sum;
}

/* One tile computes softmax(q K / sqrt(head_size)) V for one head of one row, over the positions up to the row's own.
 * It takes as many positions at a time as it has cells, and rescales its sums whenever the greatest score rises. Each
 * cell scores one position, and then sums one element of its group's share of the values; a group is a row of the tile.
 * Space: head_size, heads * tile_size_y, rows. */
static NAM_FAST void attend(const nam_space *s, Heads h, nam_slice(Floatx4) queries, nam_slice(Floatx4) keys,
                            nam_slice(float) values, nam_slice_mut(float) out) {
    NAM_TILE float shared[MAX_ATTENTION_TILE];
    uint32_t size = (uint32_t)s->tile_size_x, groups = (uint32_t)s->tile_size_y, cell = (uint32_t)nam_cell_index(s);
    uint32_t end = h.position.ptr[0] + (uint32_t)s->tile_z + 1;
    size_t own = (s->tile_z * h.heads + s->tile_y) * size;
    size_t cached = (size_t)((uint32_t)s->tile_y / (h.heads / h.kv_heads)) * h.context * size;
    float greatest = -INFINITY, total = 0, sum = 0;
    for (uint32_t start = 0; start < end; start += size * groups) {
        float score = -INFINITY;
        if (start + cell < end)
            score = dot(queries.ptr + own / 4, keys.ptr + cached / 4 + (size_t)(start + cell) * (size / 4), size / 4) /
                    sqrtf((float)size);
        float before = greatest;
        greatest = fmaxf(before, nam_tile_reduce(s, NAM_MAX, score));
        shared[cell] = expf(score - greatest);
        total = total * expf(before - greatest) + nam_tile_reduce(s, NAM_SUM, shared[cell]);
        sum *= expf(before - greatest);
        uint32_t count = MIN(end - start, size * groups), share = (count + groups - 1) / groups;
        for (size_t i = s->cell_y * share; i < MIN((s->cell_y + 1) * share, count); i++)
            sum += shared[i] * values.ptr[cached + (start + i) * size + s->cell_x];
    }
    nam_sync(s);
    shared[cell] = sum;
    nam_sync(s);
    if (s->cell_y) return;
    for (uint32_t group = 1; group < groups; group++) sum += shared[group * size + cell];
    out.ptr[own + cell] = sum / total;
}

/* Reading a prompt. */

/* A tile for each row. */
static NAM_FAST void normalize(const nam_space *s, nam_slice(float) x, nam_slice(nam_bf16) gain, float epsilon,
                               nam_slice_mut(float) out) {
    size_t row = s->tile_y * gain.len;
    float squares = 0;
    for (size_t i = s->cell_x; i < gain.len; i += s->tile_size_x) squares += x.ptr[row + i] * x.ptr[row + i];
    float scale = inverse_rms(nam_tile_reduce(s, NAM_SUM, squares), gain.len, epsilon);
    for (size_t i = s->cell_x; i < gain.len; i += s->tile_size_x)
        out.ptr[row + i] = x.ptr[row + i] * scale * nam_bf16_to(gain.ptr[i]);
}

/* Space: pairs, rows. */
static NAM_FAST void rotate(const nam_space *s, Heads h, const nam_float2 *stacked, Projections to) {
    rotate_and_store(h, to, (uint32_t)s->y, (uint32_t)s->x, *stacked);
}

/* Space: inner_width, rows. */
static NAM_FAST void activate(const nam_space *s, nam_slice(float) stacked, float *out) {
    const float *gate = stacked.ptr + s->y * 2 * s->size_x + s->x;
    *out = swiglu(gate[0], gate[s->size_x]);
}

/* Decoding. Each subgroup takes a row or two of a matrix, and its lanes read neighbouring weights. On a CPU a subgroup
 * is one cell, and namcc runs neighbouring cells in the lanes of its SIMD instructions. */

static inline uint32_t subgroup(const nam_space *s) { return (uint32_t)s->x / nam_subgroup_size(s); }

/* matrix * normalize(x). */
typedef struct {
    nam_slice(Bf16x8) matrix, gain;
    nam_slice(Floatx8) x;
    float epsilon;
} Product;

/* Two of its elements. Normalizing scales all of x alike, so that can wait until the sums are known. Each eight
 * products have a sum of their own, which need not wait for the last. */
static inline nam_float2 two_of(const nam_space *s, Product p, size_t first, size_t second) {
    const Bf16x8 *row_a = p.matrix.ptr + first * p.x.len, *row_b = p.matrix.ptr + second * p.x.len;
    float a = 0, b = 0, squares = 0;
    for (size_t i = nam_lane(s); i < p.x.len; i += nam_subgroup_size(s)) {
        float part_a = 0, part_b = 0, part_squares = 0;
        for (int j = 0; j < 8; j++) {
            float x = p.x.ptr[i].at[j], gained = x * weight(&p.gain.ptr[i], j);
            part_a += weight(&row_a[i], j) * gained;
            part_b += weight(&row_b[i], j) * gained;
            part_squares += x * x;
        }
        a += part_a, b += part_b, squares += part_squares;
    }
    float scale = inverse_rms(nam_subgroup_reduce(s, NAM_SUM, squares), 8 * p.x.len, p.epsilon);
    return (nam_float2){scale * nam_subgroup_reduce(s, NAM_SUM, a), scale * nam_subgroup_reduce(s, NAM_SUM, b)};
}

static NAM_FAST void project_and_rotate(const nam_space *s, Product p, Heads h, Projections to) {
    uint32_t pair = subgroup(s);
    if (2 * pair >= (h.heads + 2 * h.kv_heads) * h.head_size) return;
    nam_float2 v = two_of(s, p, 2 * (size_t)pair, 2 * (size_t)pair + 1);
    if (nam_lane(s) == 0) rotate_and_store(h, to, 0, pair, v);
}

static NAM_FAST void project_and_activate(const nam_space *s, Product p, nam_slice_mut(float) out) {
    uint32_t row = subgroup(s);
    if (row >= out.len) return;
    nam_float2 v = two_of(s, p, row, row + out.len);
    if (nam_lane(s) == 0) out.ptr[row] = swiglu(v.x, v.y);
}

static NAM_FAST void project(const nam_space *s, Product p, nam_slice_mut(float) out) {
    size_t first = 2 * (size_t)subgroup(s), second = MIN(first + 1, out.len - 1);
    if (first >= out.len) return;
    nam_float2 v = two_of(s, p, first, second);
    if (nam_lane(s) == 0) out.ptr[first] = v.x, out.ptr[second] = v.y;
}

/* x += matrix * in. */
static NAM_FAST void project_and_add(const nam_space *s, nam_slice(Bf16x8) matrix, nam_slice(Floatx8) in,
                                     nam_slice_mut(float) x) {
    size_t row = subgroup(s);
    if (row >= x.len) return;
    float sum = 0;
    for (size_t i = nam_lane(s); i < in.len; i += nam_subgroup_size(s)) {
        float part = 0;
        for (int j = 0; j < 8; j++) part += weight(&matrix.ptr[row * in.len + i], j) * in.ptr[i].at[j];
        sum += part;
    }
    sum = nam_subgroup_reduce(s, NAM_SUM, sum);
    if (nam_lane(s) == 0) x.ptr[row] += sum;
}

/* Sampling. After each logit has got Gumbel noise, the greatest is a sample of softmax(logits / temperature). */
static NAM void add_noise(const nam_space *s, Sampling how, nam_slice(uint32_t) position, float *logit) {
    uint64_t bits = how.seed ^ ((uint64_t)position.ptr[0] << 32 | s->x) * 0x9E3779B97F4A7C15u; /* SplitMix64 */
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    float uniform = ((float)(uint32_t)(bits >> 41) + 0.5f) * 0x1p-23f;
    *logit -= how.temperature * logf(-logf(uniform));
}

#endif
