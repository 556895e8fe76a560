#include "spirv/builder.h"

#include "support/bug.h"

#include <string.h>

enum { SPIRV_1_6 = 0x00010600, MOST_WORDS = 0xFFFF };

void spirv_append_words(word_list *words, word_list more) {
    EACH(word, more) PUSH(*words, *word);
}

void spirv_append_string(word_list *words, const char *text) {
    size_t size = strlen(text) + 1;
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = 0;
        memcpy(&word, text + at, MIN(4, size - at));
        PUSH(*words, word);
    }
}

static void write_parts(spirv_builder *b, spirv_section section, SpvOp op, word_list head, word_list rest) {
    size_t count = 1 + head.count + rest.count;
    if (count > MOST_WORDS) bug("an instruction of %zu words, which SPIR-V cannot hold", count);
    PUSH(b->sections[section], (uint32_t)count << SpvWordCountShift | op);
    spirv_append_words(&b->sections[section], head);
    spirv_append_words(&b->sections[section], rest);
}

void spirv_write(spirv_builder *b, spirv_section section, SpvOp op, word_list operands) {
    write_parts(b, section, op, operands, NO_WORDS);
}

spirv_id spirv_value(spirv_builder *b, SpvOp op, spirv_id type, word_list operands) {
    spirv_id id = spirv_new_id(b);
    write_parts(b, SECTION_BODY, op, WORDS(type, id), operands);
    return id;
}

typedef struct interned {
    struct interned *next; /* with the same hash */
    SpvOp op;
    word_list key;
    spirv_id id;
} interned;

spirv_id *spirv_intern(spirv_builder *b, SpvOp op, word_list key) {
    uintptr_t hash = op;
    EACH(word, key) hash = (hash ^ *word) * 0x100000001B3u;
    map_value *chain = map_at(&b->interned, (const void *)(hash << 1 | 1));
    for (interned *entry = chain->pointer; entry; entry = entry->next)
        if (entry->op == op && entry->key.count == key.count &&
            (!key.count || !memcmp(entry->key.at, key.at, 4 * key.count)))
            return &entry->id;
    interned *entry = NEW(interned);
    *entry = (interned){chain->pointer, op, {0}, 0};
    spirv_append_words(&entry->key, key);
    chain->pointer = entry;
    return &entry->id;
}

void spirv_write_once(spirv_builder *b, spirv_section section, SpvOp op, word_list operands) {
    spirv_id *written = spirv_intern(b, op, operands);
    if (!*written) spirv_write(b, section, op, operands);
    *written = 1;
}

spirv_id spirv_type(spirv_builder *b, SpvOp op, word_list operands) {
    spirv_id *id = spirv_intern(b, op, operands);
    if (!*id) write_parts(b, SECTION_GLOBALS, op, WORDS(*id = spirv_new_id(b)), operands);
    return *id;
}

spirv_id spirv_constant(spirv_builder *b, SpvOp op, spirv_id type, word_list operands) {
    uint32_t key[8] = {type};
    if (operands.count >= COUNT_OF(key)) bug("a constant of %zu words", operands.count);
    for (size_t i = 0; i < operands.count; i++) key[i + 1] = operands.at[i];
    spirv_id *id = spirv_intern(b, op, (word_list){key, operands.count + 1, 0});
    if (*id) return *id;
    *id = spirv_new_id(b);
    write_parts(b, SECTION_GLOBALS, op, WORDS(type, *id), operands);
    return *id;
}

void spirv_capability(spirv_builder *b, SpvCapability capability) {
    spirv_write_once(b, SECTION_CAPABILITIES, SpvOpCapability, WORDS(capability));
}

void spirv_extension(spirv_builder *b, const char *name) {
    word_list words = {0};
    spirv_append_string(&words, name);
    spirv_write_once(b, SECTION_EXTENSIONS, SpvOpExtension, words);
}

void spirv_end_function(spirv_builder *b) {
    spirv_append_words(&b->sections[SECTION_FUNCTIONS], b->sections[SECTION_BODY]);
    b->sections[SECTION_BODY].count = 0;
    spirv_write(b, SECTION_FUNCTIONS, SpvOpFunctionEnd, NO_WORDS);
}

buffer spirv_finish(const spirv_builder *b) {
    uint32_t header[] = {SpvMagicNumber, SPIRV_1_6, 0, b->last_id + 1, 0};
    buffer bytes = {0};
    buffer_append(&bytes, header, sizeof header);
    for (int i = 0; i < SECTION_COUNT; i++) buffer_append(&bytes, b->sections[i].at, 4 * b->sections[i].count);
    return bytes;
}
