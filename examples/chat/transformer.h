/* Runs a model over a growing sequence of tokens, and keeps the keys and values of those that it has read. */
#ifndef CHAT_TRANSFORMER_H
#define CHAT_TRANSFORMER_H

#include "model.h"
#include "tokenizer.h"

typedef struct {
    float temperature; /* 0 always takes the likeliest token */
    uint64_t seed;
} Sampling;

typedef struct Transformer Transformer;

/* All of these exit if the device fails. The weights must outlive the transformer. */
Transformer *transformer_new(nam_device *device, const Config *config, const Weights *weights, Sampling sampling);
void transformer_free(Transformer *t);

/* Continues the sequence with at least one token. It may not grow beyond the context. */
void transformer_append(Transformer *t, const Token *tokens, size_t count);

/* Continues the sequence with a token of the model's choice, and returns that. */
Token transformer_generate(Transformer *t);

#endif
