/* Each section is a growing list of words. An instruction is given as its `head`, such as a type and a result, and the
 * `rest` of its operands, so that no caller has to join the two. */
#include "builder.h"

#include <stdbool.h>
#include <stdlib.h>

enum { SPIRV_1_6 = 0x00010600, MAX_INSTRUCTION_WORDS = 0xFFFF, FIRST_BUCKETS = 256 };

typedef struct Interned {
    struct Interned *next; /* in its bucket */
    uint64_t hash;
    SpvOp op;
    SpirvId type, id; /* the type is a constant's, and otherwise 0 */
    size_t count;
    uint32_t key[];
} Interned;

static void *checked(SpirvBuilder *b, void *allocation) {
    if (!allocation) b->failure = SPIRV_OUT_OF_MEMORY;
    return allocation;
}

void spirv_append(SpirvBuilder *b, WordList *list, WordList more) {
    if (b->failure || !more.count) return;
    if (more.count > list->room - list->count) {
        size_t room = 2 * (list->count + more.count);
        uint32_t *grown = checked(b, realloc(list->at, room * sizeof *grown));
        if (!grown) return;
        *list = (WordList){grown, list->count, room};
    }
    memcpy(list->at + list->count, more.at, more.count * sizeof *more.at);
    list->count += more.count;
}

static void write_parts(SpirvBuilder *b, SpirvSection section, SpvOp op, WordList head, WordList rest) {
    size_t count = 1 + head.count + rest.count;
    if (count > MAX_INSTRUCTION_WORDS) b->failure = SPIRV_INSTRUCTION_TOO_LONG;
    spirv_append(b, &b->sections[section], WORDS((uint32_t)count << SpvWordCountShift | op));
    spirv_append(b, &b->sections[section], head);
    spirv_append(b, &b->sections[section], rest);
}

void spirv_write(SpirvBuilder *b, SpirvSection section, SpvOp op, WordList operands) {
    write_parts(b, section, op, operands, NO_WORDS);
}

SpirvId spirv_value(SpirvBuilder *b, SpvOp op, SpirvId type, WordList operands) {
    SpirvId id = spirv_new_id(b);
    write_parts(b, SECTION_BODY, op, WORDS(type, id), operands);
    return id;
}

static void insert(Interned **buckets, size_t bucket_count, Interned *entry) {
    entry->next = buckets[entry->hash % bucket_count];
    buckets[entry->hash % bucket_count] = entry;
}

static bool make_room(SpirvBuilder *b) {
    if (b->interned_count < b->bucket_count) return true;
    size_t count = b->bucket_count ? 2 * b->bucket_count : FIRST_BUCKETS;
    Interned **buckets = checked(b, calloc(count, sizeof(Interned *)));
    if (!buckets) return false;
    for (size_t i = 0; i < b->bucket_count; i++) {
        for (Interned *entry = b->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            insert(buckets, count, entry);
        }
    }
    free(b->buckets);
    b->buckets = buckets;
    b->bucket_count = count;
    return true;
}

static SpirvId *intern(SpirvBuilder *b, SpvOp op, SpirvId type, WordList key) {
    uint64_t hash = (uint64_t)type << 16 | op;
    for (size_t i = 0; i < key.count; i++) hash = (hash ^ key.at[i]) * UINT64_C(0x9E3779B97F4A7C15);
    hash ^= hash >> 32;
    size_t bytes = key.count * sizeof *key.at;
    for (Interned *entry = b->buckets ? b->buckets[hash % b->bucket_count] : NULL; entry; entry = entry->next)
        if (entry->op == op && entry->type == type && entry->count == key.count &&
            (!bytes || !memcmp(entry->key, key.at, bytes)))
            return &entry->id;
    Interned *entry = make_room(b) ? checked(b, malloc(sizeof *entry + bytes)) : NULL;
    if (!entry) return &b->spare_id;
    *entry = (Interned){.hash = hash, .op = op, .type = type, .count = key.count};
    if (bytes) memcpy(entry->key, key.at, bytes);
    insert(b->buckets, b->bucket_count, entry);
    b->interned_count++;
    return &entry->id;
}

SpirvId *spirv_intern(SpirvBuilder *b, SpvOp op, WordList key) { return intern(b, op, 0, key); }

void spirv_write_once(SpirvBuilder *b, SpirvSection section, SpvOp op, WordList operands) {
    SpirvId *written = spirv_intern(b, op, operands);
    if (!*written) spirv_write(b, section, op, operands);
    *written = 1;
}

SpirvId spirv_type(SpirvBuilder *b, SpvOp op, WordList operands) {
    SpirvId *id = spirv_intern(b, op, operands);
    if (*id) return *id;
    *id = spirv_new_id(b);
    write_parts(b, SECTION_GLOBALS, op, WORDS(*id), operands);
    return *id;
}

SpirvId spirv_constant(SpirvBuilder *b, SpvOp op, SpirvId type, WordList operands) {
    SpirvId *id = intern(b, op, type, operands);
    if (*id) return *id;
    *id = spirv_new_id(b);
    write_parts(b, SECTION_GLOBALS, op, WORDS(type, *id), operands);
    return *id;
}

void spirv_capability(SpirvBuilder *b, SpvCapability capability) {
    spirv_write_once(b, SECTION_CAPABILITIES, SpvOpCapability, WORDS(capability));
}

void spirv_end_function(SpirvBuilder *b) {
    spirv_append(b, &b->sections[SECTION_FUNCTIONS], b->sections[SECTION_BODY]);
    b->sections[SECTION_BODY].count = 0;
    spirv_write(b, SECTION_FUNCTIONS, SpvOpFunctionEnd, NO_WORDS);
}

SpirvFailure spirv_assemble(SpirvBuilder *b, WordList *out) {
    spirv_append(b, out, WORDS(SpvMagicNumber, SPIRV_1_6, 0, b->last_id + 1, 0));
    for (int i = 0; i < SECTION_COUNT; i++) {
        spirv_append(b, out, b->sections[i]);
        free(b->sections[i].at);
    }
    for (size_t i = 0; i < b->bucket_count; i++) {
        for (Interned *entry = b->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            free(entry);
        }
    }
    free(b->buckets);
    return b->failure;
}
