#include "support/map.h"

struct map_entry {
    const void *key;
    map_value value;
};

/* Linear probing; the room is a power of two, and at least half of it is free. */
static struct map_entry *probe(const map *table, const void *key) {
    size_t at = (size_t)((uintptr_t)key * 0x9E3779B97F4A7C15u >> 32);
    for (;; at++) {
        struct map_entry *entry = &table->entries[at & (table->room - 1)];
        if (!entry->key || entry->key == key) return entry;
    }
}

static void grow(map *table) {
    map grown = {.count = table->count, .room = table->room ? 4 * table->room : 16};
    grown.entries = NEW_ARRAY(struct map_entry, grown.room);
    for (size_t i = 0; i < table->room; i++)
        if (table->entries[i].key) *probe(&grown, table->entries[i].key) = table->entries[i];
    *table = grown;
}

map_value map_get(const map *table, const void *key) { return table->room ? probe(table, key)->value : (map_value){0}; }

map_value *map_at(map *table, const void *key) {
    if (2 * table->count >= table->room) grow(table);
    struct map_entry *entry = probe(table, key);
    if (!entry->key) {
        entry->key = key;
        table->count++;
    }
    return &entry->value;
}

bool set_add(map *set, const void *key) {
    map_value *member = map_at(set, key);
    bool is_new = !member->number;
    member->number = 1;
    return is_new;
}

bool set_has(const map *set, const void *key) { return map_get(set, key).number != 0; }
