/* What namcc adds to src/spirv's builder: lists of operands, and the finished module, in the pool. */
#pragma once

#include "spirv/builder.h"
#include "support/text.h"

void spirv_append_words(WordList *words, WordList more);
void spirv_append_string(WordList *words, const char *text);

void spirv_extension(SpirvBuilder *b, const char *name);

/* Ends the builder's life. If the builder has failed, it ends the run. */
Buffer spirv_finish(SpirvBuilder *b);
