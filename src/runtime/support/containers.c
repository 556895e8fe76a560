/* Both containers double as they grow. The table probes linearly and stays at most half full. */
#include "containers.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_ROOM = 16 };

nam_status list_grow(void *items, size_t *room, size_t needed, size_t item_size) {
    size_t wanted = max(max(needed, 2 * *room), FIRST_ROOM);
    void *old;
    memcpy(&old, items, sizeof old);
    void *grown = wanted <= UINT32_MAX ? realloc(old, wanted * item_size) : NULL; /* indices are 32 bits wide */
    if (!grown) return no_host_memory();
    memcpy(items, &grown, sizeof grown);
    *room = wanted;
    return NAM_OK;
}

nam_status map_reserve(Map *map) {
    if (2 * (map->count + 1) <= map->room) return NAM_OK;
    size_t present = 0; /* keys that were set to 0 are dropped here, and may leave room enough */
    for (size_t i = 0; i < map->room; i++) present += map->entries[i].value != 0;
    Map grown = {.room = max(4 * present < map->room ? map->room : 2 * map->room, FIRST_ROOM)};
    grown.entries = calloc(grown.room, sizeof *grown.entries);
    if (!grown.entries) return no_host_memory();
    for (size_t i = 0; i < map->room; i++)
        if (map->entries[i].value) map_set(&grown, map->entries[i].key, map->entries[i].value);
    free(map->entries);
    *map = grown;
    return NAM_OK;
}

void map_set(Map *map, uint64_t key, uintptr_t value) {
    MapEntry *entry = map_entry(map, key);
    map->count += !entry->key;
    *entry = (MapEntry){key, value};
}

void map_clear(Map *map) {
    if (map->room > FIRST_ROOM * (map->count + 4)) {
        free(map->entries);
        *map = (Map){0};
    } else if (map->count) {
        memset(map->entries, 0, map->room * sizeof *map->entries);
        map->count = 0;
    }
}
