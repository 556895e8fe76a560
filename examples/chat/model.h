/* A Llama-style model's sizes, from config.json, and its weights, from model.safetensors. */
#ifndef CHAT_MODEL_H
#define CHAT_MODEL_H

#include <nam.h>

enum { MAX_HEAD_SIZE = 128, MAX_END_TOKENS = 8 };

typedef struct {
    uint32_t vocabulary, layers, context;
    uint32_t width, inner_width;         /* of a token's state, and inside the feed-forward network */
    uint32_t heads, kv_heads, head_size; /* several heads share one head's keys and values */
    float epsilon, rope_base;
    bool ties_embeddings; /* the embedding serves as the last matrix too */
    uint32_t end_count, end_tokens[MAX_END_TOKENS];
} Config;

/* A matrix has a row for each of its outputs. Matrices that take the same input are stacked. In a head of queries or
 * keys, the rows that rotate together are neighbours. */
typedef struct {
    nam_vec(nam_bf16) attention_gain, query_key_value, attention_output;
    nam_vec(nam_bf16) feed_forward_gain, gate_up, down;
} Layer;

typedef struct {
    nam_vec(nam_bf16) embedding, final_gain, unembedding;
    Layer layers[];
} Weights;

/* Both exit with a message if the file is bad. The weights are to be freed with g_free; their vectors last until the
 * device is closed. */
Config config_load(const char *folder);
Weights *weights_load(const char *folder, const Config *config, nam_device *device);

#endif
