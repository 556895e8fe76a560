#include "gpu/spirv/builder.h"

#include "support/bug.h"

#include <string.h>

enum { SPIRV_1_6 = 0x00010600, MOST_WORDS = 0xFFFF };

void spirv_append_words(WordList *words, WordList more) {
    EACH(word, more) PUSH(*words, *word);
}

void spirv_append_string(WordList *words, const char *text) {
    size_t size = strlen(text) + 1;
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = 0;
        memcpy(&word, text + at, MIN(4, size - at));
        PUSH(*words, word);
    }
}

static void write_parts(SpirvBuilder *b, SpirvSection section, SpvOp op, WordList head, WordList rest) {
    size_t count = 1 + head.count + rest.count;
    if (count > MOST_WORDS) bug("an instruction of %zu words, which SPIR-V cannot hold", count);
    PUSH(b->sections[section], (uint32_t)count << SpvWordCountShift | op);
    spirv_append_words(&b->sections[section], head);
    spirv_append_words(&b->sections[section], rest);
}

void spirv_write(SpirvBuilder *b, SpirvSection section, SpvOp op, WordList operands) {
    write_parts(b, section, op, operands, NO_WORDS);
}

SpirvId spirv_value(SpirvBuilder *b, SpvOp op, SpirvId type, WordList operands) {
    SpirvId id = spirv_new_id(b);
    write_parts(b, SECTION_BODY, op, WORDS(type, id), operands);
    return id;
}

typedef struct Interned {
    struct Interned *next; /* with the same hash */
    SpvOp op;
    WordList key;
    SpirvId id;
} Interned;

SpirvId *spirv_intern(SpirvBuilder *b, SpvOp op, WordList key) {
    uintptr_t hash = op;
    EACH(word, key) hash = (hash ^ *word) * 0x100000001B3u;
    MapValue *chain = map_at(&b->interned, (const void *)(hash << 1 | 1));
    for (Interned *entry = chain->pointer; entry; entry = entry->next)
        if (entry->op == op && entry->key.count == key.count &&
            (!key.count || !memcmp(entry->key.at, key.at, 4 * key.count)))
            return &entry->id;
    Interned *entry = NEW(Interned);
    *entry = (Interned){chain->pointer, op, {0}, 0};
    spirv_append_words(&entry->key, key);
    chain->pointer = entry;
    return &entry->id;
}

void spirv_write_once(SpirvBuilder *b, SpirvSection section, SpvOp op, WordList operands) {
    SpirvId *written = spirv_intern(b, op, operands);
    if (!*written) spirv_write(b, section, op, operands);
    *written = 1;
}

SpirvId spirv_type(SpirvBuilder *b, SpvOp op, WordList operands) {
    SpirvId *id = spirv_intern(b, op, operands);
    if (!*id) write_parts(b, SECTION_GLOBALS, op, WORDS(*id = spirv_new_id(b)), operands);
    return *id;
}

SpirvId spirv_constant(SpirvBuilder *b, SpvOp op, SpirvId type, WordList operands) {
    uint32_t key[8] = {type};
    if (operands.count >= COUNT_OF(key)) bug("a constant of %zu words", operands.count);
    for (size_t i = 0; i < operands.count; i++) key[i + 1] = operands.at[i];
    SpirvId *id = spirv_intern(b, op, (WordList){key, operands.count + 1, 0});
    if (*id) return *id;
    *id = spirv_new_id(b);
    write_parts(b, SECTION_GLOBALS, op, WORDS(type, *id), operands);
    return *id;
}

void spirv_capability(SpirvBuilder *b, SpvCapability capability) {
    spirv_write_once(b, SECTION_CAPABILITIES, SpvOpCapability, WORDS(capability));
}

void spirv_extension(SpirvBuilder *b, const char *name) {
    WordList words = {0};
    spirv_append_string(&words, name);
    spirv_write_once(b, SECTION_EXTENSIONS, SpvOpExtension, words);
}

void spirv_end_function(SpirvBuilder *b) {
    spirv_append_words(&b->sections[SECTION_FUNCTIONS], b->sections[SECTION_BODY]);
    b->sections[SECTION_BODY].count = 0;
    spirv_write(b, SECTION_FUNCTIONS, SpvOpFunctionEnd, NO_WORDS);
}

Buffer spirv_finish(const SpirvBuilder *b) {
    uint32_t header[] = {SpvMagicNumber, SPIRV_1_6, 0, b->last_id + 1, 0};
    Buffer bytes = {0};
    buffer_append(&bytes, header, sizeof header);
    for (int i = 0; i < SECTION_COUNT; i++) buffer_append(&bytes, b->sections[i].at, 4 * b->sections[i].count);
    return bytes;
}
