/* Text to tokens and back, by byte-level byte-pair encoding (BPE), as a tokenizer.json describes it. */
#ifndef CHAT_TOKENIZER_H
#define CHAT_TOKENIZER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_VOCABULARY = 1 << 20 };

typedef uint64_t Token;
typedef struct Tokenizer Tokenizer;

/* Exits with a message if the file is bad, or has a token that is not below `vocabulary`. */
Tokenizer *tokenizer_load(const char *folder, size_t vocabulary);
void tokenizer_free(Tokenizer *tokenizer);

/* Appends the tokens of valid UTF-8 to an array of Token. The name of a special token, such as <|im_end|>, is ordinary
 * text unless `allows_special`. */
void encode(const Tokenizer *tokenizer, const char *text, bool allows_special, GArray *tokens);

/* A bound that takes next to no time, however long the text is. */
size_t fewest_tokens(const Tokenizer *tokenizer, const char *text);

/* Writes the token's bytes, which may be a part of a character. */
void decode(const Tokenizer *tokenizer, Token token, FILE *out);

/* Returns false if there is no added token of this name. */
bool find_added_token(const Tokenizer *tokenizer, const char *name, Token *token);

#endif
