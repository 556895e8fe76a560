/* A hash table with open addressing. */
#include "support/map.h"

#include "support/text.h"

#include <string.h>

struct MapEntry {
    const void *key;
    MapValue value;
};

/* Linear probing; the capacity is a power of two, and at least half of the entries are free. */
static struct MapEntry *probe(const Map *table, const void *key) {
    size_t at = (size_t)((uintptr_t)key * 0x9E3779B97F4A7C15u >> 32);
    for (;; at++) {
        struct MapEntry *entry = &table->entries[at & (table->room - 1)];
        if (!entry->key || entry->key == key) return entry;
    }
}

static void grow(Map *table) {
    Map grown = {.count = table->count, .room = table->room ? 4 * table->room : 16};
    grown.entries = NEW_ARRAY(struct MapEntry, grown.room);
    for (size_t i = 0; i < table->room; i++)
        if (table->entries[i].key) *probe(&grown, table->entries[i].key) = table->entries[i];
    *table = grown;
}

MapValue map_get(const Map *table, const void *key) { return table->room ? probe(table, key)->value : (MapValue){0}; }

MapValue *map_at(Map *table, const void *key) {
    if (2 * table->count >= table->room) grow(table);
    struct MapEntry *entry = probe(table, key);
    if (!entry->key) {
        entry->key = key;
        table->count++;
    }
    return &entry->value;
}

bool set_add(Map *set, const void *key) {
    MapValue *member = map_at(set, key);
    bool is_new = !member->number;
    member->number = 1;
    return is_new;
}

bool set_has(const Map *set, const void *key) { return map_get(set, key).number != 0; }

const void *text_key(const char *text) {
    return (const void *)(uintptr_t)(fold_hash(hash_bytes(HASH_START, text, strlen(text))) ?: 1);
}
