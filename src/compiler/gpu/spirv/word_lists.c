/* The builder allocates with malloc, so the finished module is copied into the pool. */
#include "gpu/spirv/word_lists.h"

#include "support/bug.h"

#include <stdlib.h>

void spirv_append_words(WordList *words, WordList more) {
    EACH(word, more) PUSH(*words, *word);
}

void spirv_append_string(WordList *words, const char *text) {
    for (size_t i = 0, length = spirv_string_length(text); i < length; i++) PUSH(*words, spirv_string_word(text, i));
}

void spirv_extension(SpirvBuilder *b, const char *name) {
    WordList words = {0};
    spirv_append_string(&words, name);
    spirv_write_once(b, SECTION_EXTENSIONS, SpvOpExtension, words);
}

Buffer spirv_finish(SpirvBuilder *b) {
    WordList words = {0};
    SpirvFailure failure = spirv_assemble(b, &words);
    if (failure == SPIRV_OUT_OF_MEMORY) out_of_memory();
    if (failure) bug("an instruction of more words than SPIR-V can hold");
    Buffer bytes = {0};
    buffer_append(&bytes, words.at, words.count * sizeof *words.at);
    free(words.at);
    return bytes;
}
