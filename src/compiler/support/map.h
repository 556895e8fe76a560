/* A hash table from pointers to words, in the pool. Zero is the empty map, and an absent key reads as 0. */
#pragma once

#include "support/pool.h"

typedef union {
    void *pointer;
    size_t number;
} MapValue;

typedef struct {
    struct MapEntry *entries;
    size_t count, room;
} Map;

MapValue map_get(const Map *table, const void *key);

/* The key's value, added if absent. Valid until the next addition. */
MapValue *map_at(Map *table, const void *key) __attribute__((returns_nonnull));

/* A key that stands for a string: 64 bits of its hash. */
const void *text_key(const char *text);

/* A map as a set. Adding returns whether the key is new. */
bool set_add(Map *set, const void *key);
bool set_has(const Map *set, const void *key);
