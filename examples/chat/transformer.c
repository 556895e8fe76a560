/* Records the nams of layers.h: a flow for each batch of a prompt's tokens, and one replay that decodes a token. The
 * position and the latest token stay on the device, so the replay runs as it is, again and again. */
#include "../die.h"
#include "layers.h"

enum { BATCH = 256, TILE = 128, CPU_TILE = 16 };

typedef struct {
    nam_vec(float) keys, values;
} Cache;

struct Transformer {
    nam_device *device;
    Config config;
    const Weights *weights;
    nam_vec(Token) tokens; /* a batch; between calls, the first is the sequence's last token, which is not read yet */
    nam_vec(uint32_t) position;
    nam_vec(nam_float2) rotation;
    nam_vec(float) x, normalized, stacked, queries, attended, inner, logits; /* all but the last have BATCH rows */
    nam_replay *step;
    Cache caches[];
};

#define FIRST(slice, count) nam_sub(slice, 0, count)
/* A vector's first `count` elements, as a slice of the wider type T. */
#define AS(T, vector, count) ((nam_slice(T)){(const T *)(vector).ptr, (count) * sizeof *(vector).ptr / sizeof(T)})

static Heads heads_of(const Transformer *t) {
    const Config *c = &t->config;
    return (Heads){c->heads, c->kv_heads, c->head_size, c->context, t->position.slice, t->rotation.slice};
}

static Projections projections_of(const Transformer *t, const Cache *cache) {
    return (Projections){t->queries.slice_mut, cache->keys.slice_mut, cache->values.slice_mut};
}

static size_t stacked_width(const Config *c) { return (c->heads + 2 * c->kv_heads) * c->head_size; }

/* A GPU needs large tiles to be busy with so few heads. */
static void record_attention(nam_flow *flow, const Transformer *t, const Cache *cache, size_t rows) {
    const Config *c = &t->config;
    const nam_device_info *device = nam_info(t->device);
    size_t groups =
        device->subgroup_size > 1 && rows == 1 ? MIN(device->max_tile_cells, MAX_ATTENTION_TILE) / c->head_size : 1;
    nam_space space = nam_tiled(nam_gpu_xyz(c->head_size, c->heads * groups, rows), c->head_size, groups);
    nam_run_unchecked(flow, attend, space, heads_of(t), AS(Floatx4, t->queries, t->queries.len),
                      AS(Floatx4, cache->keys, cache->keys.len), cache->values.slice, t->attended.slice_mut);
}

/* Reading a prompt. */

/* out = in * matrix^T, or out += that. */
static void multiply(nam_flow *flow, nam_vec(float) out, nam_vec(float) in, nam_vec(nam_bf16) matrix, size_t rows,
                     size_t in_width, bool accumulate) {
    nam_matmul_fast(flow, out, in, matrix, .m = rows, .n = matrix.len / in_width, .k = in_width, .transpose_b = true,
                    .accumulate = accumulate);
}

/* stacked = normalize(x) * matrix^T. */
static void multiply_normalized(nam_flow *flow, const Transformer *t, nam_vec(nam_bf16) gain, nam_vec(nam_bf16) matrix,
                                size_t rows) {
    nam_run_unchecked(flow, normalize, nam_tiled(nam_gpu_xy(TILE, rows), TILE), t->x.slice, gain.slice,
                      t->config.epsilon, t->normalized.slice_mut);
    multiply(flow, t->stacked, t->normalized, matrix, rows, t->config.width, false);
}

static void read_batch(Transformer *t, const Token *tokens, size_t rows) {
    const Config *c = &t->config;
    if (nam_write(FIRST(t->tokens.slice_mut, rows), tokens)) exit(1);
    nam_flow *flow = nam_flow_begin(t->device);
    nam_run(flow, embed, nam_gpu_xy(c->width, rows), t->tokens.slice, t->weights->embedding.slice, t->x.cells);
    for (uint32_t i = 0; i < c->layers; i++) {
        const Layer *layer = &t->weights->layers[i];
        multiply_normalized(flow, t, layer->attention_gain, layer->query_key_value, rows);
        nam_run_unchecked(flow, rotate, nam_gpu_xy(stacked_width(c) / 2, rows), heads_of(t),
                          (const nam_float2 *)t->stacked.cells, projections_of(t, &t->caches[i]));
        record_attention(flow, t, &t->caches[i], rows);
        multiply(flow, t->x, t->attended, layer->attention_output, rows, c->heads * c->head_size, true);
        multiply_normalized(flow, t, layer->feed_forward_gain, layer->gate_up, rows);
        nam_run(flow, activate, nam_gpu_xy(c->inner_width, rows), t->stacked.slice, t->inner.cells);
        multiply(flow, t->x, t->inner, layer->down, rows, c->inner_width, true);
    }
    nam_run(flow, advance, nam_gpu_x(1), t->position.cells, (uint32_t)rows);
    if (nam_flow_end(flow)) exit(1);
}

void transformer_append(Transformer *t, const Token *tokens, size_t count) {
    for (size_t done = 0; done < count - 1; done += BATCH) read_batch(t, tokens + done, MIN(count - 1 - done, BATCH));
    if (nam_write(FIRST(t->tokens.slice_mut, 1), &tokens[count - 1]) || nam_wait(t->device)) exit(1);
}

/* Decoding. */

/* On a CPU, small tiles spread the few rows over many cores. */
static nam_space subgroups(const Transformer *t, size_t count) {
    size_t size = nam_info(t->device)->subgroup_size;
    return nam_tiled(nam_gpu_x(count * size), size > 1 ? TILE : CPU_TILE);
}

static Product product_of(const Transformer *t, nam_vec(nam_bf16) matrix, nam_vec(nam_bf16) gain) {
    return (Product){AS(Bf16x8, matrix, matrix.len), AS(Bf16x8, gain, gain.len), AS(Floatx8, t->x, gain.len),
                     t->config.epsilon};
}

static void record_residual(nam_flow *flow, const Transformer *t, nam_vec(nam_bf16) matrix, nam_vec(float) in) {
    size_t width = t->config.width;
    nam_run_unchecked(flow, project_and_add, subgroups(t, width), AS(Bf16x8, matrix, matrix.len),
                      AS(Floatx8, in, matrix.len / width), FIRST(t->x.slice_mut, width));
}

static nam_replay *record_step(const Transformer *t, Sampling sampling) {
    const Config *c = &t->config;
    const Weights *w = t->weights;
    nam_flow *flow = nam_flow_begin(t->device);
    nam_run(flow, embed, nam_gpu_x(c->width), t->tokens.slice, w->embedding.slice, t->x.cells);
    for (uint32_t i = 0; i < c->layers; i++) {
        const Layer *layer = &w->layers[i];
        nam_run_unchecked(flow, project_and_rotate, subgroups(t, stacked_width(c) / 2),
                          product_of(t, layer->query_key_value, layer->attention_gain), heads_of(t),
                          projections_of(t, &t->caches[i]));
        record_attention(flow, t, &t->caches[i], 1);
        record_residual(flow, t, layer->attention_output, t->attended);
        nam_run_unchecked(flow, project_and_activate, subgroups(t, c->inner_width),
                          product_of(t, layer->gate_up, layer->feed_forward_gain),
                          FIRST(t->inner.slice_mut, c->inner_width));
        record_residual(flow, t, layer->down, t->inner);
    }
    nam_run(flow, advance, nam_gpu_x(1), t->position.cells, 1);
    nam_run_unchecked(flow, project, subgroups(t, (c->vocabulary + 1) / 2),
                      product_of(t, w->unembedding, w->final_gain), t->logits.slice_mut);
    if (sampling.temperature > 0)
        nam_run(flow, add_noise, nam_gpu_x(c->vocabulary), sampling, t->position.slice, t->logits.cells);
    nam_argmax(flow, FIRST(t->tokens.slice_mut, 1), t->logits);
    return nam_flow_keep(flow);
}

Token transformer_generate(Transformer *t) {
    Token token;
    if (nam_replay_run(t->step) || nam_read(FIRST(t->tokens.slice, 1), &token)) exit(1);
    if (token == t->config.vocabulary) die("all the logits are NaN; the weights must be damaged");
    return token;
}

/* Setting up. */

/* Pair i turns by rope_base^(-2i / head_size) from one position to the next. Space: head_size / 2, context. */
static NAM void tabulate(const nam_space *s, float base, nam_float2 *turn) {
    float angle = (float)s->y * (1 / powf(base, (float)s->x / (float)s->size_x));
    *turn = (nam_float2){cosf(angle), sinf(angle)};
}

static nam_vec(float) floats(nam_device *device, size_t rows, size_t width) {
    nam_vec(float) made = nam_vec_new(device, float, (rows * width));
    if (!made.ptr) die("the device has too little memory; try a shorter --context");
    return made;
}

Transformer *transformer_new(nam_device *device, const Config *c, const Weights *weights, Sampling sampling) {
    Transformer *t = g_malloc(sizeof *t + c->layers * sizeof(Cache));
    *t = (Transformer){
        device,
        *c,
        weights,
        .tokens = nam_vec_new(device, Token, BATCH),
        .position = nam_vec_new(device, uint32_t, 1),
        .rotation = nam_vec_new(device, nam_float2, (size_t)c->context * c->head_size / 2),
        .x = floats(device, BATCH, c->width),
        .normalized = floats(device, BATCH, c->width),
        .stacked = floats(device, BATCH, MAX(stacked_width(c), 2 * c->inner_width)),
        .queries = floats(device, BATCH, c->heads * c->head_size),
        .attended = floats(device, BATCH, c->heads * c->head_size),
        .inner = floats(device, BATCH, c->inner_width),
        .logits = floats(device, 1, c->vocabulary),
    };
    size_t kv_width = c->kv_heads * c->head_size;
    for (uint32_t i = 0; i < c->layers; i++)
        t->caches[i] = (Cache){floats(device, c->context, kv_width), floats(device, c->context, kv_width)};
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, tabulate, nam_gpu_xy(c->head_size / 2, c->context), c->rope_base, t->rotation.cells);
    if (nam_flow_end(flow) || !(t->step = record_step(t, sampling))) exit(1);
    return t;
}

void transformer_free(Transformer *t) {
    nam_replay_free(t->step);
    g_free(t);
}
