/* A growing array and a hash table. Zero is empty for both, and growth that fails leaves them as they were. */
#ifndef NAM_RUNTIME_SUPPORT_CONTAINERS_H
#define NAM_RUNTIME_SUPPORT_CONTAINERS_H

#include "error.h"

#define LIST(T)             \
    struct {                \
        T *at;              \
        size_t count, room; \
    }

/* nam_status RESERVE(list, more): makes room for `more` items after the last. Growth moves the items. */
#define RESERVE(list, more)               \
    ((list).room - (list).count >= (more) \
         ? NAM_OK                         \
         : list_grow(&(list).at, &(list).room, (list).count + (more), sizeof *(list).at))

/* `items` is the address of the list's pointer. */
nam_status list_grow(void *items, size_t *room, size_t needed, size_t item_size);

typedef struct {
    uint64_t key;
    uintptr_t value;
} MapEntry;

/* From nonzero keys to values; an absent key has the value 0. */
typedef struct {
    MapEntry *entries;
    size_t count, room;
} Map;

static inline MapEntry *map_entry(const Map *map, uint64_t key) {
    size_t at = (size_t)((key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
    for (;; at++) {
        MapEntry *entry = &map->entries[at & (map->room - 1)];
        if (entry->key == key || !entry->key) return entry;
    }
}

static inline uintptr_t map_get(const Map *map, uint64_t key) { return map->room ? map_entry(map, key)->value : 0; }

/* Makes room for one more key, so that map_set cannot fail. */
nam_status map_reserve(Map *map);
void map_set(Map *map, uint64_t key, uintptr_t value);

/* Takes time in proportion to the keys that it removes. */
void map_clear(Map *map);

#endif
